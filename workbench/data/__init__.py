"""Typed tables with roles, and the readers that make them."""
