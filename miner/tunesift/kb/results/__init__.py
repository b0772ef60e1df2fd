"""Runs and their results as individuals and concepts."""
