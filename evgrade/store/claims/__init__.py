"""Stored claim checks, and the citations that people have excluded from an item."""
