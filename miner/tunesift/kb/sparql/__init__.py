"""Queries, to the knowledge base and to outside graphs."""
