"""The SORT rules as a grader."""
