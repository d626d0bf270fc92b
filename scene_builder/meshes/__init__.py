"""Meshes built in code."""
