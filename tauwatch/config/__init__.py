"""Reads and checks the files that a user writes: settings, key bindings, hosts and providers."""
