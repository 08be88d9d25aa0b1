"""Stored records, and what was read from them."""
