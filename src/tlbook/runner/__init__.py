"""Runs a listing or a reader's file: prepares its folder, executes it and reports the result."""
