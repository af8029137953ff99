"""What a person reads: help, tables, results as text, completions and highlighted code."""
