"""Study readers, which turn a PubMed record into findings."""
