"""Reads and changes Git checkouts. It runs in worker processes, and imports pygit2 only there."""
