"""One module a job: plain functions from a source and frozen settings to a report."""
