"""Blueprints, and the runs that carry them out step by step."""
