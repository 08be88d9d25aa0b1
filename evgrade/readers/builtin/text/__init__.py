"""A record's text, read once for every finder."""
