"""Compares two blueprints: `align` pairs their nodes, `compare` lists what differs, `blame` finds the lines."""
