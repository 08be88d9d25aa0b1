"""Suggested studies, watches for new ones, and people's decisions about both."""
