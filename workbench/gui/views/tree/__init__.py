"""The tree viewer."""
