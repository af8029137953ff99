"""Tasks that `ask` gives and only `reply` completes."""
