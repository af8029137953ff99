"""Everything that works with no screen attached. Nothing here imports Textual."""
