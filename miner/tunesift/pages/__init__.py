"""Pages, notation and figures. It is given plain values, and gives text."""
