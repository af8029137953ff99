"""An agent's pty, its output ring and its emulated screen."""
