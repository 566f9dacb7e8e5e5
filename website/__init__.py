"""Builds the site from the repository's own pages and listings: `python start.py site`."""
