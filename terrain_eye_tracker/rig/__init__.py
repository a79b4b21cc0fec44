"""Camera geometry, head control and the simulated head."""
