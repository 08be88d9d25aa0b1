"""Feature sets, graders and their named recipes."""
