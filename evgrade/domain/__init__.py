"""Frozen values and enums that cross layers."""
