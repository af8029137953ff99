"""What only version 2 of OpenCode needs: its settings, its plugin and its tables."""
