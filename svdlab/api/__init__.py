"""The library's public names: thin functions and estimators over the jobs."""
