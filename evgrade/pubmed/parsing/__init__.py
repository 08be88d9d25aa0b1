"""Reading PubMed's XML and MEDLINE text as publications."""
