"""Measures tauwatch beside tmux. `docs/performance.md` has the method."""
