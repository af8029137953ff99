"""Calls the user's attention to new Inbox items."""
