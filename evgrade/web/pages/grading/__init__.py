"""The pages for uploads, collections and items."""
