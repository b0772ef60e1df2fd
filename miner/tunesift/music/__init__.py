"""Plain values: melodies, tunes, labels, viewpoints and findings. Nothing here reads a file."""
