"""`tem-navigator`."""
