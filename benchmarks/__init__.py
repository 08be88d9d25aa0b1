"""Measurements of speed and accuracy. They are run from a checkout, and not installed."""
