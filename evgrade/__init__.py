"""Grade medical evidence on the SORT scale."""
