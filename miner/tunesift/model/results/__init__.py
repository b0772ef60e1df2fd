"""What analyses find, and the settings that they were run with."""
