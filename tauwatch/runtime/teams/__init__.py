"""Named groups of agents."""
