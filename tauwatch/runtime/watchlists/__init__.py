"""Named, ordered sets of agents that filter the UI."""
