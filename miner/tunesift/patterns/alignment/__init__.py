"""How close two melodies are."""
