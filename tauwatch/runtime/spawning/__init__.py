"""Creating, resuming and pausing agents, for commands and automations alike."""
