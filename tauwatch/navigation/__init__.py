"""How one client moves between screens and panes: routes, the navigator and bookmarks."""
