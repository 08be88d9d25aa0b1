"""PubMed records: the Publication value, file readers and the Entrez client."""
