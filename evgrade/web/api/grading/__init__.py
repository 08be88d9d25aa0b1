"""The API's routes for submissions, collections and items."""
