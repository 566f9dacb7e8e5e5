"""Starts a listing's run from inside its notebook."""

import dataclasses
import os
from pathlib import Path
from typing import Any

from tlbook import bridge, catalog, current, parameters, source
from tlbook.runner import folders, results


def begin(listing_id: str, namespace: dict[str, Any], data: str, out: str | None) -> None:
    listing = catalog.find(listing_id)
    current.start(dataclasses.replace(current.run.settings, data=data), target=listing.id, namespace=namespace)
    defaults = parameters.defaults(source.read(listing.path))
    for name, default in defaults.items():
        value = parameters.checked(listing, name, namespace[name], default)
        namespace[name] = value if value == default else parameters.anchored(value, Path.cwd(), default)
    namespace |= folders.earlier_result(listing, namespace)
    current.run.parameters = {name: namespace[name] for name in defaults}

    bridge.start_afresh(listing.uses_tensorflow)
    os.chdir(folders.create(Path(out) if out else None, listing.id))
    results.announce(listing, is_book_run=data == "book" and current.run.parameters == defaults)
