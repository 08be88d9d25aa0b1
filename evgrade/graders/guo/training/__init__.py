"""Training the graders of Guo et al. (2021)."""
