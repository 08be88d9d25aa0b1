"""Items and their results."""
