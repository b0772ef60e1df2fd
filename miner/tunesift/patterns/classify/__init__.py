"""Labels learnt from motifs: for new tunes, and as a check on the stored ones."""
