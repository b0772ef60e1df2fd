"""Results as tables, sentences and LaTeX."""
