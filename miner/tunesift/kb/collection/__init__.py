"""Tunes, recordings, labels and links as individuals."""
