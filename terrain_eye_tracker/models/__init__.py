"""Networks with named outputs, mixtures, and the model file."""
