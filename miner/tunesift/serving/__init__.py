"""What `report`, `serve` and the workbench share: the site of a file, and a server on loopback."""
