"""Looking through collections, items and studies."""
