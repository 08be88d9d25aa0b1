"""From written references to PMIDs."""
