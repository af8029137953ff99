"""Turns data into what a person reads: results as text or tables, usage lines, completions and code."""
