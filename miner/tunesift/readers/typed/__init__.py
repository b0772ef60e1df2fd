"""Notes as people type them."""
