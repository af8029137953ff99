"""Times at which blueprints run by themselves."""
