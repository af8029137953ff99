"""Runs automations: the steps of a blueprint, which is a TOML file, each after those that it needs."""
