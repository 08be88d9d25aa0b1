"""The evidence table: one row for each item and study."""
