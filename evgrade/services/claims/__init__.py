"""The claim check: whether the cited studies support an item's recommendation."""
