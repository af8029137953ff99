"""Sessions on other machines, whose agents and items show here as NAME@HOST."""
