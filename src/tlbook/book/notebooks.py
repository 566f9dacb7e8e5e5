"""Generates each listing's notebook from its script."""

import ast

import jupytext
import nbformat

from tlbook.book import catalog, plain
from tlbook.book.source import GENERATED_TAG, QUICK_VALUES

NOT_IN_BOOK = "书中没有 / Not in the book"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
QUICK_NOTE = """下面这个单元格里的值就是生效的值。本笔记本默认处于**快速模式**：用内置样本和较小的设置。\
把 `quick` 改成 `False`，就是书中的设置和数据。每运行一次这个单元格，就开始一次新的运行；\
把 `out` 设为某次运行的文件夹，可以从它的检查点接着训练。

The values in the next cell are the ones in force. This notebook opens in **quick mode**: the embedded sample and \
smaller settings. Set `quick = False` for the book's settings and data. Each run of the cell begins a new run; set \
`out` to an earlier run's folder to go on from its checkpoint."""


def settings_code(listing: catalog.Listing, parameters: str) -> str:
    """The script's parameters, line for line, each with its quick value beside the book's."""
    lines = parameters.split("\n")
    for statement in ast.parse(parameters).body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=book) if name in listing.quick:
                if listing.quick[name] == ast.literal_eval(book):
                    continue
                quick = plain.literal(listing.quick[name])
                lines[statement.lineno - 1] = lines[statement.lineno - 1].replace(
                    " = ", f" = {quick} if quick else ", 1
                )
    begin = f'tlbook.begin("{listing.id}", globals(), data="sample" if quick else "book", out=None)'
    return "\n".join([f"quick = True  # {NOT_IN_BOOK}", *lines, f"{begin}  # {NOT_IN_BOOK}"])


def generate(listing: catalog.Listing) -> str:
    cells = jupytext.read(listing.path, fmt="py:percent").cells
    for cell in cells if listing.auto_device != "auto" else []:
        cell.source = cell.source.replace("tlbook.setup()", f'tlbook.setup(device="{listing.auto_device}")')
    at = next(index for index, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", []))
    cells[at].source = settings_code(listing, cells[at].source)
    generated = {"tags": [GENERATED_TAG]}
    cells.insert(at, nbformat.v4.new_markdown_cell(QUICK_NOTE, metadata=generated))
    finish = f'# {NOT_IN_BOOK}\ntlbook.finish("{listing.id}", globals())'
    cells.append(nbformat.v4.new_code_cell(finish, metadata=generated))
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata["tags"]} if "tags" in cell.metadata else {}
    cells[at + 1].metadata[QUICK_VALUES] = listing.quick
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})) + "\n"
