"""Run many coding agents in one terminal."""

__version__ = "0.2.0"
