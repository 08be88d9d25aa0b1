"""Storing, fetching, appraising and showing records."""
