"""Short-lived processes that talk to a session. None of them imports Textual or the runtime."""
