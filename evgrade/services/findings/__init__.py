"""Reading stored records into findings, and correcting those."""
