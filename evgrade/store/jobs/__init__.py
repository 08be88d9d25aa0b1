"""Jobs, their chunks of pending work, and the nightly runs."""
