"""Items, collections, uploads and results."""
