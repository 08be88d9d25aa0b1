"""Watching items for new studies."""
