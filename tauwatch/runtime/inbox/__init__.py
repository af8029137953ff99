"""Everything that needs the user, in one list."""
