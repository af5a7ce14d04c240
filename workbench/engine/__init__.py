"""Plugins, runs and workers: the one engine behind the window, command line and Python API."""
