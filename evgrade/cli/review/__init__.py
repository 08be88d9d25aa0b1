"""The commands with which people decide, and models learn from them."""
