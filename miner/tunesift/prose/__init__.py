"""Results in words, the same for the terminal, the pages and the knowledge base."""
