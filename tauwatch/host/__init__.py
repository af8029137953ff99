"""The long-lived processes: the session, with its socket and Apps, and the keeper."""
