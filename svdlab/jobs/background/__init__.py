"""Background and foreground of a clip: `scene` learns and applies a model, `exports` writes, `anatomy` explains."""
