"""Grading scales: each turns the findings of cited studies into a rating with its reason."""
