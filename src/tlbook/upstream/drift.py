"""What has happened upstream to each pinned file since the baseline that a maintainer accepted."""

import json
from pathlib import PurePosixPath

from tlbook.messages import text
from tlbook.paths import DATA, atomic_write
from tlbook.upstream.pins import Checkout, digest

BASELINE = DATA / "upstream_baseline.json"
State = dict[str, str] | None  # a file's `path` and `sha256`; None once it is removed


def read_baseline() -> dict[str, dict[str, State]]:
    return json.loads(BASELINE.read_text(encoding="utf-8"))["repositories"]


def state_now(checkout: Checkout, pinned_path: str, accepted: State) -> State:
    """The file is looked for where it was, then by its content, then by its name."""
    known = [accepted["path"], pinned_path] if accepted else [pinned_path]
    for path in known:
        if (content := checkout.current(path)) is not None:
            return {"path": path, "sha256": digest(content)}
    if accepted is None:
        return None
    scripts = {path: checkout.current(path) or b"" for path in checkout.current_paths() if path.endswith(".py")}
    moved = [path for path, content in scripts.items() if digest(content) == accepted["sha256"]]
    moved += [path for path in scripts if PurePosixPath(path).name == PurePosixPath(accepted["path"]).name]
    return {"path": moved[0], "sha256": digest(scripts[moved[0]])} if moved else None


def changes(checkout: Checkout) -> dict[str, tuple[State, State]]:
    """(accepted, now) for each file that is neither as accepted nor still as pinned."""
    baseline, found = read_baseline().get(checkout.pin.repository, {}), {}
    for path, sha256 in checkout.pin.files.items():
        as_pinned = {"path": path, "sha256": sha256}
        accepted = baseline.get(path, as_pinned)
        if (now := state_now(checkout, path, accepted)) not in (accepted, as_pinned):
            found[path] = (accepted, now)
    return found


def news(checkout: Checkout) -> list[str]:
    lines = []
    for path, (accepted, now) in changes(checkout).items():
        if now is None or accepted is None:
            events = ["removed"] if now is None else ["changed" if now["path"] == path else "returned"]
        else:
            events = [event for event, key in (("moved", "path"), ("changed", "sha256")) if now[key] != accepted[key]]
            events = ["changed"] if now["path"] == path else events
        values = {"repository": checkout.pin.repository, "path": (accepted or {}).get("path", path)}
        lines += [text(f"upstream.{event}", now=now and now["path"], **values) for event in events]
    return lines


def accept(checkout: Checkout) -> None:
    baseline = read_baseline()
    baseline.setdefault(checkout.pin.repository, {}).update({path: now for path, (_, now) in changes(checkout).items()})
    with atomic_write(BASELINE) as file:
        file.write(json.dumps({"format": 1, "repositories": baseline}, indent=2).encode() + b"\n")
