"""Agents: their records, their processes, and what is known of their readiness."""
