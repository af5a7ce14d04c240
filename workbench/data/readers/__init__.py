"""One reader per format. Each returns a ``RawTable``; ``workbench.data.loading`` types it."""
