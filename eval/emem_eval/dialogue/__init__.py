"""Scoring a memory or an embedder on retrieval alone, with no agent."""
