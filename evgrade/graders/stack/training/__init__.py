"""Training the stack, and adapting it to a user's labels."""
