"""Fine-tuning a transformer."""
