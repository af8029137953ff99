"""What clients and a session say to each other: commands, results, errors and framing."""
