"""Searching all conjunctions of a few conditions: mixed motifs, and combinations of traits."""
