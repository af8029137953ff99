"""Keeping an eye on agents: their work status, who watches whom, and watchlists."""
