"""Splitting rows, scoring predictions, and saying what the scores mean."""
