"""The audit: a Word document for the editor to send back to the author."""
