"""A deposit: an RO-Crate in a ZIP file, with all that a referee needs to repeat a study."""
