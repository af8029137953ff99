"""The tokens that agents and runs use, and what those cost."""
