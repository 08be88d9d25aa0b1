"""Users' evidence files and reference lists, read into evidence items."""
