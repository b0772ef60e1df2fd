"""The motifs of a single tune or family."""
