"""The commands that grade, and give results."""
