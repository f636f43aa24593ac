"""A clip's background and foreground: `scene` learns and applies a model, and `exports` writes the results."""
