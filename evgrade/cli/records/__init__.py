"""The commands that import, show, refresh and mirror PubMed records."""
