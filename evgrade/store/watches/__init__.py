"""The queries behind watches and their news."""
