"""A model of style, its training and its test."""
