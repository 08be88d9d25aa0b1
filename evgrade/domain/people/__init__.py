"""The people who use the service, and what they decide."""
