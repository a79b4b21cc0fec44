"""The simulated rig, and scenes with known answers."""
