"""Turning cells of text into typed columns, the same way for every format."""
