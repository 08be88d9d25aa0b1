"""Stored models: training, measuring and choosing them."""
