"""Models, their evaluations and retraining."""
