"""From files and sheets to what is stored: which tune is which, and what its sheets say."""
