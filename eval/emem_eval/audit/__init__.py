"""Trying to pass the benchmark without memory."""
