"""Melodies, and the viewpoints that turn them into features."""
