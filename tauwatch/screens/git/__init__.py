"""The Git screen."""
