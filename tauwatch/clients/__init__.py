"""Short-lived processes that talk to a session: the CLI, attach, hooks, MCP and ssh.

None of them imports Textual, and they reach the runtime's code only through the reports.
"""
