"""Finding eye pairs in one picture."""
