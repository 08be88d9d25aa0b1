"""Telling the format of a file, and the formats that are neither tables nor exports."""
