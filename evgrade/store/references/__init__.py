"""Finding stored records for a reference, and what people have settled."""
