"""The built-in techniques, by family. They use only the public plugin API."""
