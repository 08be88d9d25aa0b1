"""The commands that store and read PubMed records."""
