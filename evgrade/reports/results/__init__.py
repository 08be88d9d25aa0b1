"""A job's results, as programs and people get them."""
