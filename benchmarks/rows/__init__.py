"""The rows of `make benchmark`."""
