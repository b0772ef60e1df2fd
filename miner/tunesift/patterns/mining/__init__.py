"""Which motifs each class favours and avoids, and the test that says so."""
