"""The format of an automation's blueprint: reading it, and checking it."""
