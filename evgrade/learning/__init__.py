"""What any model shares: feature stacking, folds, metrics and model files."""
