"""The service under load, and at its limits."""
