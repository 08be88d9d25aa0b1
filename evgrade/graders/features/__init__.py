"""Feature sets: what is counted in one publication."""
