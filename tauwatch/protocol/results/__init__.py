"""The records that commands return, a module for each family of commands.

Field names and values are public: add, never rename.
"""
