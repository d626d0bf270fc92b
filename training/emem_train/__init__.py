"""Supervision data and fine-tuning."""
