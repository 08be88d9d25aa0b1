"""Sentence splitting and PIBOSO tagging."""
