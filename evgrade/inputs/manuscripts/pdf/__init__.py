"""Reading a PDF that has a text layer."""
