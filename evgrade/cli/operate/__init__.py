"""The commands that run the service and keep its database."""
