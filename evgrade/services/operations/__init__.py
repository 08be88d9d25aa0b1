"""Looking after the database: backups, readers and users' SQL."""
