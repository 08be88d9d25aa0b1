"""Training the claim checker. It needs the `transformer` extra."""
