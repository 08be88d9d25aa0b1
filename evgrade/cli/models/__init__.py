"""The commands that train, evaluate and promote models."""
