"""Medical words: their stems, how rare they are, and which belong together."""
