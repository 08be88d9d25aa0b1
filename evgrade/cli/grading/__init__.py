"""The commands that grade evidence and write its results."""
