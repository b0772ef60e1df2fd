"""Humdrum files with `**kern` spines."""

from tunesift.readers.kern.pieces import read_kern

__all__ = ["read_kern"]
