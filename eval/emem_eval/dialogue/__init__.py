"""Scoring a memory with no agent: on retrieval alone, or on a reader's answers from what it finds."""
