"""Who watches whom, what that shows, and what a watcher hears."""
