"""Plainchant, as GABC and as Volpiano in a sheet."""
