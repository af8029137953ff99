"""Files that a person looks at and edits beside the agents."""
