"""How well the findings, the grades and the flags agree with their labels."""
