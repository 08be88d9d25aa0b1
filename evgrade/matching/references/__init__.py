"""Whether a written reference and a record are the same paper."""
