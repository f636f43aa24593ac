"""Ratings in tables, and saved models."""
