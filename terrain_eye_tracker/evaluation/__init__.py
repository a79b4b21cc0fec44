"""Labelled sets, scoring and reports."""
