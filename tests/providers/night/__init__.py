"""The night test: a queue of tasks on the real CLIs, while things go wrong and nobody is there."""
