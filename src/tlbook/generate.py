"""`python -m tlbook.generate` brings the notebooks, the blueprints and the table of patches up to date."""

import re
import sys

from tlbook import paths
from tlbook.blueprint import stored
from tlbook.book import catalog, notebooks
from tlbook.diagnosis import doctor
from tlbook.messages.display import markdown_table

BRIDGE_PAGE = paths.ROOT / "docs/bridge.md"


def bridge_page() -> str:
    rows = [[f"`{one['name']}`", one["purpose"], one["fits"]] for one in doctor.started()["patches"]]
    table = markdown_table([["Patch", "What it does", "Fits"], *sorted(rows)])
    return re.sub(r"(?s)\| Patch \|.*?(?=\n\n)", lambda _: table, BRIDGE_PAGE.read_text(encoding="utf-8"))


if __name__ == "__main__":
    BRIDGE_PAGE.write_text(bridge_page(), encoding="utf-8", newline="\n")
    for listing in catalog.listings():
        listing.notebook.write_text(notebooks.generate(listing), encoding="utf-8", newline="\n")
    stale = [one for one in catalog.with_blueprints() if "--all" in sys.argv or stored.of_listing(one) is None]
    print("Recording:", ", ".join(listing.id for listing in stale) or "nothing", flush=True)
    stored.record_listings(stale)
