"""Frames, their encodings, patches and the pyramid."""
