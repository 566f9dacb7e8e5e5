"""`python -m tlbook.generate` brings the notebooks and the listings' blueprints up to date; `--all` redoes them."""

import sys

from tlbook import catalog, notebooks
from tlbook.blueprint import stored

if __name__ == "__main__":
    for listing in catalog.listings():
        listing.notebook.write_text(notebooks.generate(listing), encoding="utf-8", newline="\n")
    for listing in catalog.with_blueprints():
        if "--all" in sys.argv or stored.of_listing(listing) is None:
            print(f"Recording {listing.id}", flush=True)
            stored.record_listing(listing)
