"""What a reader found in a study, and people's corrections of it."""
