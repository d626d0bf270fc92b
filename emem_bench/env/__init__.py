"""The scored environment, and the wrappers that decide what an agent is shown of it."""
