"""Races against other ways to run Life. `python -m bench --help` explains how to run them."""
