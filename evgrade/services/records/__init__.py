"""PubMed records: importing, fetching, refreshing and mirroring them."""
