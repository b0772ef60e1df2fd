"""Terms and graphs, and their text. Nothing here knows of tunes."""
