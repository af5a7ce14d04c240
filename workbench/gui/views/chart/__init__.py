"""Charts, drawn with matplotlib in the window's theme."""
