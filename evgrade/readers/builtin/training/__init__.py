"""Rebuilding the finders' packaged models."""
