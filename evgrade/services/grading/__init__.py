"""From submitted items to results."""
