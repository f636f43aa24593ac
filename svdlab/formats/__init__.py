"""Bytes to arrays and back, within the limits."""
