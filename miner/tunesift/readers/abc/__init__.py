"""ABC notation, by the ABC 2.1 standard."""

from tunesift.readers.abc.tunebook import read_abc

__all__ = ["read_abc"]
