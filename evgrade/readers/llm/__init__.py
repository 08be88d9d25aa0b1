"""The reader that asks a language model, and checks every quotation that it gives."""
