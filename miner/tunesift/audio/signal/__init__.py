"""From samples to features and form."""
