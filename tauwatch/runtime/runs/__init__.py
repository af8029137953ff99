"""Runs: one task, in a workspace of its own, with a memory that outlasts it."""
