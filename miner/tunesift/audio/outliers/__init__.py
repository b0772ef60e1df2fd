"""Recordings that depart from their group."""
