"""Sphinx's settings."""

import json
from pathlib import Path
from typing import Any

from docutils import nodes

from website.search import ChineseAndEnglish

project = "tlbook"
html_title = "tlbook"
extensions = ["myst_nb", "sphinx_copybutton"]
exclude_patterns = ["downloads"]
nb_execution_mode = "off"  # runs.py has run them
myst_heading_anchors = 3
html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["tlbook.css"]
templates_path = ["templates"]
html_show_copyright = html_copy_source = False
highlight_language = "text"


def number_lines(app: Any, page: Any) -> None:
    path = Path(app.env.doc2path(app.env.docname))
    if path.suffix == ".ipynb":
        cells = [node for node in page.findall(nodes.container) if "cell_input" in node["classes"]]
        for cell, first in zip(cells, json.loads(path.read_bytes())["metadata"]["first_lines"], strict=True):
            cell.next_node(nodes.literal_block).attributes |= {
                "linenos": bool(first),
                "highlight_args": {"linenostart": first},
            }


def setup(app: Any) -> None:
    app.add_search_language(ChineseAndEnglish)
    app.connect("doctree-read", number_lines)
