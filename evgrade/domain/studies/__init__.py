"""Studies: how they are cited, stored and found, and what they say."""
