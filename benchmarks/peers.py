"""Installs what tlbook is timed against, each in an environment of its own under .peers/. gensim comes with `[dev]`."""

import os
import subprocess
import sys
from pathlib import Path

from tlbook.paths import ROOT

HOME = ROOT / ".peers"


def environment(name: str, python: str, *installs: list[str]) -> Path:
    folder = HOME / name
    its_python, stamp = folder / "bin/python", folder / "installed"
    wanted = repr([Path(one).read_text() if one.endswith(".txt") else one for one in sum(installs, [])])
    if not stamp.exists() or stamp.read_text() != wanted:
        subprocess.run([python, "-m", "venv", "--clear", folder], check=True)
        for arguments in installs:
            subprocess.run([its_python, "-m", "pip", "install", "--quiet", *arguments], check=True)
        stamp.write_text(wanted)
    return its_python


def stack_2018() -> Path:
    """Needs `python3.6` on the PATH, or its place in PYTHON_2018."""
    requirements = ["-r", str(ROOT / "tests/stack_2018/requirements.txt")]
    return environment("2018", os.environ.get("PYTHON_2018", "python3.6"), ["pip==21.3.1"], requirements)


def pytorch() -> Path:
    return environment("pytorch", sys.executable, ["torch==2.13.0", "numpy"])
