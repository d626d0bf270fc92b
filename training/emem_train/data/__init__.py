"""Rows of supervision, exported from episodes."""
