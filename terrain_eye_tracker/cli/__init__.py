"""The terrain-eye-tracker command."""
