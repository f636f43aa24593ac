"""Principal components: `summary` reduces the rows, `components` decomposes, and `diagnostics` follow."""
