"""The commands that run the service and look after the database."""
