"""The image as a surface: sampling, the surface fit, the twelve labels and pits."""
