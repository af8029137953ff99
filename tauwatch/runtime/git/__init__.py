"""Git checkouts. All but the handlers runs in a worker process, and imports pygit2 only there."""
