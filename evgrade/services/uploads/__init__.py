"""Files from the web pages: kept, read for a person to check, and then submitted."""
