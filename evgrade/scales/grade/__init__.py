"""GRADE's certainty of the evidence, as a worksheet that a person finishes."""
