"""Jobs, their open work, and the nights."""
