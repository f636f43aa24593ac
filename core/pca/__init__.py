"""Principal components: `summary` reduces the rows, `components` decomposes, `diagnostics` and `imputation` follow."""
