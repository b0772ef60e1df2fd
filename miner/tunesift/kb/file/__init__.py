"""The file: locking, saving, earlier formats, its index, its shapes and its publication."""
