"""Cameras, depth and rotations."""
