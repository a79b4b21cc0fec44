"""What the launch files and the demo start."""
