"""Following what an agent does."""
