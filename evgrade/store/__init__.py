"""Tables, queries and the private PostgreSQL cluster."""
