"""What the window shows and does, apart from any widget."""
