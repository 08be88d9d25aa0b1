"""Lists of references: what databases and reference managers export."""
