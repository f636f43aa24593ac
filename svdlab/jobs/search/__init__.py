"""Reading a collection, indexing it, and asking it."""
