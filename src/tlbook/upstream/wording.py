"""The upstream check's rows, for a terminal and for a page."""

from tlbook.messages import text
from tlbook.messages.display import escaped, markdown_table, table
from tlbook.upstream.check import Row


def cells(row: Row) -> list[str]:
    source = f"{row.repository} {row.file} {row.commit[:10]}".strip()
    errata = f" ({', '.join(row.errata)})" if row.errata else ""
    return [row.listing, row.variant, text(f"upstream.{row.result}") + errata, source]


def sentences(row: Row) -> list[str]:
    return row.details + ([text("upstream.feeds_not_compared", reason=row.not_compared)] if row.not_compared else [])


def for_terminal(rows: list[Row]) -> list[str]:
    """Each row's sentences stand beneath it, since they are too long for a column."""
    header, *lines = table([text("upstream.header").split("\t")[:-1], *map(cells, rows)]).split("\n")
    blocks = ["\n    ".join([line, *sentences(row)]) for line, row in zip(lines, rows, strict=True)]
    return [header, *blocks, "", text("upstream.scope")]


def for_page(rows: list[Row], summary: list[str]) -> str:
    body = [[*map(escaped, cells(row)), escaped(" ".join(sentences(row)))] for row in rows]
    parts = [f"# {text('upstream.title')}", text("upstream.scope")]
    parts += [markdown_table([text("upstream.header").split("\t"), *body]), *map(escaped, summary)]
    return "\n\n".join(parts) + "\n"
