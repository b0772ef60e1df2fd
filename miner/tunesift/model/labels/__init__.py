"""Labels, their hierarchies, and the outside records that they are linked to."""
