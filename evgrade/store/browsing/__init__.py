"""Queries for pages and lists. None reads more rows because more items are stored."""
