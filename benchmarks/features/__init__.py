"""Every feature, timed through the command, Python, the API and the pages."""
