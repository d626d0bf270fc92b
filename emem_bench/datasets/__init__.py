"""Datasets: making, storing, checking and publishing them."""
