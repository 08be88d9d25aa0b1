"""The private cluster; starting and stopping processes."""
