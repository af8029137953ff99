"""The tokens that agents use, and what those cost."""
