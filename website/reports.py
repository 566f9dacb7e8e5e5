"""The pages of the matrix and of the upstream check, from what the tests and `tlbook upstream` left in reports/."""

from typing import Any

from tlbook.book import catalog
from tlbook.book.catalog import Listing
from tlbook.paths import ROOT
from website.pages import name_of

UPSTREAM = ROOT / "reports/upstream.md"
OUTCOMES = {"passed": "通过 / passed", "failed": "**失败 / failed**"}
NOT_RUN = "未运行 / not run"
MATRIX_HEAD = """# 测试矩阵 / CPU and GPU matrix

每个示例及其每种选项都以快速模式训练，指标必须落在界限之内。“未运行”不等于通过。

Every listing, and each of its choices, trains in quick mode and has to keep its bounds. "Not run" is not a pass.
The outcomes are those of [the tests](docs/testing.md) or, where they have not run, of this site's own runs.

| 示例 / Listing | CPU | GPU | 界限 / Bounds |
|---|---|---|---|
"""
NO_UPSTREAM = """# 与作者示例的核对 / The upstream check

这次构建没有做这项核对。It was not made for this build: run `tlbook upstream`, and build again.
"""


def tested() -> dict[tuple[str, str], str]:
    """The outcome by cell and device. A later report overrides an earlier one, unless it skipped the cell."""
    outcomes: dict[tuple[str, str], str] = {}
    for report in sorted(ROOT.glob("reports/matrix*.md"), key=lambda path: path.stat().st_mtime):
        for line in report.read_text(encoding="utf-8").splitlines():
            cell, device, outcome = line.strip("| ").split(" | ")[:3]
            outcomes |= {(cell, device): OUTCOMES[outcome]} if outcome in OUTCOMES else {}
    return outcomes


def matrix_page(finished: dict[Listing, Any]) -> str:
    outcomes = {
        (listing.id, "cpu"): OUTCOMES["failed" if listing.broken_bounds(notebook.metadata["metrics"]) else "passed"]
        for listing, notebook in finished.items()
    } | tested()
    rows = []
    for listing in catalog.listings():
        signs = {"min": "≥", "max": "≤"}
        bounds = [f"`{name}` {signs[side]} {bound[side]}" for name, bound in listing.bounds.items() for side in bound]
        for choice in listing.matrix_choices:
            cell = f"{listing.id}:{choice}".rstrip(":")
            cpu, gpu = (outcomes.get((cell, device), NOT_RUN) for device in ("cpu", "gpu"))
            gpu = "不适用 / CPU only" if listing.cpu_only else gpu
            rows.append(f"| [`{cell}`]({name_of(listing)}) | {cpu} | {gpu} | {'' if choice else ', '.join(bounds)} |\n")
    return MATRIX_HEAD + "".join(rows)


def generated(finished: dict[Listing, Any]) -> dict[str, str]:
    upstream = UPSTREAM.read_text(encoding="utf-8") if UPSTREAM.exists() else NO_UPSTREAM
    return {"matrix.md": matrix_page(finished), "upstream.md": upstream}
