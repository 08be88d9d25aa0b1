"""Pure scoring of text against records."""
