"""The feature stack, which is the default grader."""
