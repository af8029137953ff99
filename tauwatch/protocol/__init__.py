"""What clients, a session and its keeper say to each other: commands, results, and their wire formats."""
