"""Finding the studies that an item does not cite."""
