"""Following eye pairs from frame to frame."""
