"""The one way that a message reaches an agent."""
