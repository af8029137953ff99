"""The user's real terminal, outside tauwatch: what it can do, its colours, and all output to it."""
