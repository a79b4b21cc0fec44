"""Labelled sets, fitting and scoring."""
