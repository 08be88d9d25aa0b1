"""Fine-tuned transformers, as members of other graders."""
