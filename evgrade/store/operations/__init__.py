"""Roles, restoring, and what an operator needs besides."""
