"""Rollouts, metrics and reports."""
