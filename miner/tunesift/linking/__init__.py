"""Deciding which outside record a label or tune is. It knows no RDF and no network."""
