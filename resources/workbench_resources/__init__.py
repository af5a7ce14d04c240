"""Samples and other files that ship with the product."""
