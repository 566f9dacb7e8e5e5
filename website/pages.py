"""The pages that are made for the site: the front page, the chapters' index, each listing, and the errata."""

import copy
import itertools
import re
from collections.abc import Iterable
from typing import Any

import nbformat

from tlbook.book import catalog
from tlbook.book.catalog import Listing
from tlbook.book.source import GENERATED_TAG
from tlbook.diagnosis.errata import Erratum, errata
from tlbook.paths import ROOT

MANUAL = ["install", "running", "diff", "data", "slots", "formats", "bridge"]
MAINTAINING = ["listings", "blueprints", "testing"]
STATUS = {
    "confirmed": "作者已确认 / Confirmed by the authors",
    "reported": "读者报告 / Reported by readers",
    "found": "本项目发现 / Found here",
}


def toctree(entries: Iterable[str], caption: str = "") -> str:
    return "\n".join(["\n```{toctree}", ":hidden:", *[f":caption: {caption}"] * bool(caption), *entries, "```\n"])


def name_of(listing: Listing) -> str:
    return listing.notebook.relative_to(ROOT).as_posix()


def escaped(text: str) -> str:
    """Text stays text, apart from what it has in backticks."""
    return re.sub(r"(`[^`]*`)|([\\*_<\[|$])", lambda match: match[1] or f"\\{match[2]}", text)


def front_page(chapters: list[str]) -> str:
    groups = {
        "": ["English <README>", "chapters/README", "errata"],
        "各章 / Chapters": chapters,
        "核对与结果 / Checks and results": ["matrix", "upstream", "docs/results", "docs/speed"],
        "手册 / Manual": [f"docs/{name}" for name in ["install.zh", *MANUAL]],
        "维护 / Maintaining": ["CONTRIBUTING", *(f"docs/{name}" for name in MAINTAINING), "CHANGELOG"],
    }
    trees = [toctree(entries, caption) for caption, entries in groups.items()]
    return (ROOT / "README.zh.md").read_text(encoding="utf-8") + "".join(trees)


def all_listings() -> str:
    lines = ["# 全部示例 / All listings", "", "| 示例 / Listing | 内容 | What it shows |", "|---|---|---|"]
    for one in catalog.listings():
        link = f"[`{one.id}`]({one.path.parent.name}/{one.notebook.name})"
        lines.append(f"| {link} | {escaped(one.title['zh'])} | {escaped(one.title['en'])} |")
    return "\n".join(lines) + "\n"


def show_the_books_values_first(notebook: Any, script: str) -> None:
    """The notebook has the book's values and the quick ones in one cell. The page keeps them apart."""
    at, cell = next(pair for pair in enumerate(notebook.cells) if "parameters" in pair[1].metadata.get("tags", []))
    book = script.partition('# %% tags=["parameters"]\n')[2].partition("\n# %%")[0].strip()
    cell.source = "\n".join(line for line in cell.source.split("\n") if line not in book.split("\n"))
    cell.metadata["tags"] = [GENERATED_TAG]
    notebook.cells.insert(at - 1, nbformat.v4.new_code_cell(book))


def listing_page(listing: Listing, finished: Any) -> str:
    """Each cell's lines are numbered as in the script, which is how `tlbook diff` names them."""
    notebook = copy.deepcopy(finished) if finished else nbformat.read(listing.notebook, as_version=4)
    script, at = listing.path.read_text(encoding="utf-8"), 0
    notebook.metadata["first_lines"] = []
    show_the_books_values_first(notebook, script)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        is_in_script = GENERATED_TAG not in cell.metadata.get("tags", [])
        first_line = cell.source.partition("\n")[0]
        at = script.index(f"\n{first_line}\n", script.index("\n# %%", at)) + 1 if is_in_script else at
        notebook.metadata["first_lines"].append(script.count("\n", 0, at) + 1 if is_in_script else 0)
        if sum(output.get("text", "").count("\n") for output in cell.outputs) > 15:
            cell.metadata["tags"] = [*cell.metadata.get("tags", []), "scroll-output"]

    folder = f"/downloads/{listing.path.parent.name}"
    lines = [
        f"{{download}}`笔记本 / Notebook <{folder}/{listing.notebook.name}>` · "
        f"{{download}}`脚本 / Script <{folder}/{listing.path.name}>` · `tlbook run {listing.id} --quick`"
    ]
    if named := [name for name in errata() if re.search(rf"erratum {name}(?![\w-])", script)]:
        lines.append("勘误 / Errata: " + ", ".join(f"[{name}](#erratum-{name})" for name in named))
    if not finished:
        lines.append("这次构建没有运行它，所以没有输出。It was not run for this build, so it shows no output.")
    notebook.cells.insert(1, nbformat.v4.new_markdown_cell("\n\n".join(lines)))
    notebook.metadata["language_info"] = {"name": "python"}
    return nbformat.writes(notebook)


def erratum_section(erratum: Erratum) -> str:
    places = [f"第 {erratum.page} 页 / page {erratum.page}"] * bool(erratum.page)
    places += [f"§{erratum.section}"] * bool(erratum.section)
    parts = [f"(erratum-{erratum.id})=\n### {escaped(erratum.title['zh'])}", f"**{escaped(erratum.title['en'])}**"]
    parts.append(" · ".join([*places, STATUS[erratum.status], f"`{erratum.id}`"]))
    parts += [f"```text\n{error}\n```" for error in erratum.errors]
    for language, lead in {"zh": "依据：", "en": " Evidence: "}.items():
        parts.append(escaped(erratum.text[language] + lead + erratum.evidence[language]))
    return "\n\n".join(parts)


def errata_page() -> str:
    ordered = sorted(errata().values(), key=lambda one: (one.chapter, one.page or 1000))
    rows = [
        f"| {one.page} | [{escaped(one.title['zh'])}](#erratum-{one.id}) | {escaped(one.title['en'])} |"
        for one in ordered
        if one.page
    ]
    parts = ["# 勘误 / Errata", "\n".join(["| 页码 / Page | 问题 | Problem |", "|---|---|---|", *rows])]
    parts.append("只有读者报告过页码的才列在表里；全部勘误按章列在下面。")
    parts.append("The table has those whose page a reader has reported. All of them follow, by chapter.")
    for chapter, group in itertools.groupby(ordered, lambda one: one.chapter):
        parts += [f"## 第 {chapter} 章 / Chapter {chapter}", *map(erratum_section, group)]
    return "\n\n".join(parts) + "\n"


def generated(finished: dict[Listing, Any]) -> dict[str, str]:
    """Each page's text, by its path."""
    pages, chapters = {}, []
    for folder, group in itertools.groupby(catalog.listings(), lambda one: one.path.parent):
        listings = list(group)
        chapters.append(f"chapters/{folder.name}/README.md")
        introduction = (folder / "README.md").read_text(encoding="utf-8")
        pages[chapters[-1]] = introduction + toctree(one.path.stem for one in listings)
        pages |= {name_of(one): listing_page(one, finished.get(one)) for one in listings}
    return pages | {"index.md": front_page(chapters), "chapters/README.md": all_listings(), "errata.md": errata_page()}
