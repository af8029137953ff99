"""Agents' terminals on one client's screen: their painting, input and scrollback."""
