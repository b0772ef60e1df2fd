"""The schema and example taxonomies, shipped as package data."""
