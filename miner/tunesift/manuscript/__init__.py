"""A paper: what it says is put together once, and then written for Word or for LaTeX."""
