"""Generates each listing's notebook from its script."""

import jupytext
import nbformat

from tlbook import catalog
from tlbook.source import GENERATED_TAG

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
QUICK_NOTE = """本笔记本默认处于**快速模式**：用内置样本和较小的设置。\
把下面的 `quick` 改成 `False`，就是书中的设置和数据。\
把 `out` 设为某次运行的文件夹，可以从它的检查点接着训练。

This notebook opens in **quick mode**: the embedded sample and smaller settings. Set `quick = False` below for the \
book's settings and data. Set `out` to an earlier run's folder to go on from its checkpoint."""


def settings_code(listing: catalog.Listing) -> str:
    lines = ["# 书中没有 / Not in the book", "quick = True"]
    if listing.quick:
        lines += ["if quick:", *(f"    {name} = {value!r}" for name, value in listing.quick.items())]
    lines.append(f'tlbook.begin("{listing.id}", globals(), data="sample" if quick else "book", out=None)')
    return "\n".join(lines)


def generate(listing: catalog.Listing) -> str:
    cells = jupytext.read(listing.path, fmt="py:percent").cells
    for cell in cells if listing.auto_device != "auto" else []:
        cell.source = cell.source.replace("tlbook.setup()", f'tlbook.setup(device="{listing.auto_device}")')
    after = 1 + next(index for index, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", []))
    generated = {"tags": [GENERATED_TAG]}
    cells[after:after] = [
        nbformat.v4.new_markdown_cell(QUICK_NOTE, metadata=generated),
        nbformat.v4.new_code_cell(settings_code(listing), metadata=generated),
    ]
    finish = f'# 书中没有 / Not in the book\ntlbook.finish("{listing.id}", globals())'
    cells.append(nbformat.v4.new_code_cell(finish, metadata=generated))
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"
        cell.metadata = {"tags": cell.metadata["tags"]} if "tags" in cell.metadata else {}
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": KERNEL})) + "\n"
