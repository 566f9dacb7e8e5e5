"""`python -m tlbook.generate` renews the notebooks, the blueprints, and the tables of patches and reference runs."""

import json
import re
import subprocess
import sys
from pathlib import Path

from tlbook import paths
from tlbook.blueprint import stored
from tlbook.book import catalog, notebooks, references
from tlbook.diagnosis import doctor
from tlbook.messages.display import markdown_table

BRIDGE_PAGE = paths.ROOT / "docs/bridge.md"
CONTRIB = ("rnn", "seq2seq", "legacy_seq2seq", "layers", "slim", "distributions", "framework", "learn", "opt")
COVERED = ["tensorlayer", "tensorflow", "tensorflow.contrib", *(f"tensorflow.contrib.{name}" for name in CONTRIB)]
COVERED += ["tensorflow.python", "tensorflow.examples"]
COUNT_NAMES = """
import json, sys, tlbook
tlbook.setup(device="cpu")
from tlbook.diagnosis.other_versions import coverage
print(json.dumps(coverage(sys.argv[1:])))
"""


def bridge_page() -> str:
    rows = [[f"`{one['name']}`", one["purpose"], one["fits"]] for one in doctor.started()["patches"]]
    table = markdown_table([["Patch", "What it does", "Fits"], *sorted(rows)])
    page = re.sub(r"(?s)\| Patch \|.*?(?=\n\n)", lambda _: table, BRIDGE_PAGE.read_text(encoding="utf-8"))
    return re.sub(r"(?s)\| Modules \|.*?(?=\n\n)", lambda _: coverage_table(), page)


def coverage_table() -> str:
    counts = json.loads(subprocess.check_output([sys.executable, "-P", "-c", COUNT_NAMES, *COVERED]))
    rows = [[f"`{group}`", str(then), str(now)] for group, (then, now) in counts.items()]
    return markdown_table([["Modules", "Public names in 2018", "Of those, here"], *rows])


def pages_with_references() -> dict[Path, str]:
    files = sorted(paths.CHAPTERS.glob(f"*/{references.FILE}"))
    runs = {file.with_name("README.md"): references.of_chapter(file.parent) for file in files}
    runs[paths.ROOT / "docs/results.md"] = [one for of_chapter in runs.values() for one in of_chapter]
    return {page: references.with_table(page, its_runs) for page, its_runs in runs.items()}


if __name__ == "__main__":
    for page, content in (pages_with_references() | {BRIDGE_PAGE: bridge_page()}).items():
        page.write_text(content, encoding="utf-8", newline="\n")
    for listing in catalog.listings():
        listing.notebook.write_text(notebooks.generate(listing), encoding="utf-8", newline="\n")
    stale = [one for one in catalog.with_blueprints() if "--all" in sys.argv or stored.of_listing(one) is None]
    print("Recording:", ", ".join(listing.id for listing in stale) or "nothing", flush=True)
    stored.record_listings(stale)
