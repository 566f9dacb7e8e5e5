"""`python -m tlbook.generate` brings the notebooks and the listings' blueprints up to date; `--all` redoes them."""

import sys

from tlbook import catalog, notebooks
from tlbook.blueprint import stored

if __name__ == "__main__":
    for listing in catalog.listings():
        listing.notebook.write_text(notebooks.generate(listing), encoding="utf-8", newline="\n")
    stale = [one for one in catalog.with_blueprints() if "--all" in sys.argv or stored.of_listing(one) is None]
    print("Recording:", ", ".join(listing.id for listing in stale) or "nothing", flush=True)
    stored.record_listings(stale)
