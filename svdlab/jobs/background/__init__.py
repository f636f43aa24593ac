"""A clip's background and foreground: `sampling`, then `scene` or `photos`, and then `exports`."""
