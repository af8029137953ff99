"""The session's durable record in SQLite: its events, and the current state of each thing."""
