"""The web app and the HTTP API: two thin faces on the services."""
