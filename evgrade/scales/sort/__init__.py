"""The SORT scale: levels, rules and the reason."""
