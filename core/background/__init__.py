"""A video's background and foreground, by three low-rank models that learn on samples and apply to any frame."""
