"""A job's results, in the formats of tables."""

from evgrade.reports.results.writing import write_results

__all__ = ["write_results"]
