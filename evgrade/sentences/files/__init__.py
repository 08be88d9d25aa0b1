"""Users' files of abstracts."""
