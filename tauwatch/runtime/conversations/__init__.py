"""Brings in, forks and hands over an agent's conversation, and lets the agent sleep in it."""
