"""Principal components: `preprocessing` and `summary` reduce the rows, `components` and `categories` decompose."""
