"""The pages for signing in, one's own account, and managing people."""
