"""Runs in a notebook, whose cells a reader edits and runs in any order."""
