"""The job queue, its workers and the nightly run."""
