"""What requests and replies hold. The description is made of these, and replies pass them."""
