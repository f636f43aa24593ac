"""The parts of the LSI Search page."""
