"""A checkout and a branch for each agent, from their making to their landing."""
