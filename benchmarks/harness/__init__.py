"""Processes, databases and records to measure with."""
