"""Stand-in data with known answers."""
