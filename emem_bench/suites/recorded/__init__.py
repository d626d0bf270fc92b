"""Recorded episodes: a history that someone else wrote, and tasks that are one choice each."""
