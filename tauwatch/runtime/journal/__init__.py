"""The session's durable record: events, and the projections that they keep current."""
