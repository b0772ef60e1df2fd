"""Plain values. Nothing here reads a file or words a result."""
