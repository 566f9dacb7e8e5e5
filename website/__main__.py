import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click
from sphinx.cmd.build import build_main

from tlbook.book import catalog
from tlbook.paths import ROOT
from website import pages, reports, runs, tree


@click.command()
@click.option("--out", type=Path, default=ROOT / "build/site", help="Default: build/site.")
@click.option("--only", multiple=True, metavar="ID", help="For a preview: run only these listings.")
def main(out: Path, only: tuple[str, ...]) -> None:
    """Runs every notebook in quick mode, and writes the site. It needs no network."""
    if out.exists() and any(out.iterdir()) and not (out / "searchindex.js").exists():
        raise click.UsageError(f"{out} holds something other than a site")
    finished = runs.run_all(list(map(catalog.find, only)) or catalog.listings())
    if not (only or reports.UPSTREAM.exists()):
        subprocess.run([sys.executable, "-m", "tlbook", "upstream", f"--report={reports.UPSTREAM}"])
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        tree.lay_out(source, pages.generated(finished) | reports.generated(finished))
        options = ["--quiet", "--fail-on-warning", "--conf-dir", str(Path(__file__).parent)]
        if build_main([*options, "--doctree-dir", f"{scratch}/doctrees", str(source), f"{scratch}/site"]):
            raise SystemExit(1)
        shutil.copytree(Path(scratch, "site"), out, dirs_exist_ok=True)
    click.echo(out / "index.html")


main(prog_name="python start.py site")
