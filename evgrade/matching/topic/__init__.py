"""Whether an item's citations bear on its wording."""
