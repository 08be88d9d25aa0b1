"""The queries behind suggestions."""
