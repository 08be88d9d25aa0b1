"""Asking NCBI's Entrez services for records, searches and links."""
