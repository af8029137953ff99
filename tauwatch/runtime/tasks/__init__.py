"""Tasks: agents with a prompt and a worktree, from their start to landed or discarded."""
