"""Files in, plain values out: tunes, label sheets and outlines."""
