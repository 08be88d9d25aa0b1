"""Results and findings in a reader's words, the same in every output."""
