"""One study's design, size, outcomes and findings, and the SORT rules."""
