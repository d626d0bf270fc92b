"""The AI2-THOR back end: the real Unity simulator, through its own client."""
