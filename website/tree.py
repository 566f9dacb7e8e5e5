"""Lays out the site's sources as the repository has them, so that a link works in both."""

import functools
import os
import re
import shutil
from pathlib import Path

from tlbook.book import catalog
from tlbook.paths import ROOT

LINK = re.compile(r"(?<=\]\()(?![a-z]+:)[^)#\s]+")


def copy(original: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(original, to)


def lay_out(source: Path, generated: dict[str, str]) -> None:
    written = [ROOT / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")] + list(ROOT.glob("docs/*.md"))
    pages = {path: path.read_text(encoding="utf-8") for path in written}
    pages |= {ROOT / name: text for name, text in generated.items()}
    instead = {one.path: one.notebook for one in catalog.listings()} | {ROOT / "README.zh.md": ROOT / "index.md"}

    def relinked(page: Path, link: re.Match[str]) -> str:
        target = Path(os.path.normpath(page.parent / link[0]))
        target = target / "README.md" if target.is_dir() else instead.get(target, target)
        if target not in pages and target.is_file():  # a picture, or something to download
            copy(target, source / target.relative_to(ROOT))
        return Path(os.path.relpath(target, page.parent)).as_posix()

    for page, text in pages.items():
        path = source / page.relative_to(ROOT)
        path.parent.mkdir(parents=True, exist_ok=True)
        linked = LINK.sub(functools.partial(relinked, page), text) if page.suffix == ".md" else text
        path.write_text(linked, encoding="utf-8")
    for listing in catalog.listings():
        for file in (listing.path, listing.notebook):
            copy(file, source / "downloads" / file.parent.name / file.name)
