"""How similar to an item the studies are that it does not cite."""
