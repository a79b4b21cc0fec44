"""Head control."""
