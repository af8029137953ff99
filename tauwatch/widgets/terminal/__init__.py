"""Agents' terminals on one client's screen: their layout, painting, input and scrollback."""
