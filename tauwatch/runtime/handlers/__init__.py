"""A module for each family of commands. A handler checks a command, calls a subject and shapes the result."""
