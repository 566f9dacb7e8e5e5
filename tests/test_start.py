"""Which Python start.py installs with."""

import os
import runpy
import sys

import helpers
import pytest

from tlbook import paths

START = runpy.run_path(str(paths.ROOT / "start.py"))


def test_the_project_s_own_python_is_the_first_choice():
    assert START["VERSIONS"][0] == (paths.ROOT / ".python-version").read_text().strip()
    assert START["fitting_python"]() == [sys.executable]


@pytest.mark.skipif(os.name == "nt", reason="Windows has the launcher py")
def test_under_too_new_a_python_it_takes_the_newest_that_starts(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with monkeypatch.context() as patched:
        patched.setattr(sys, "version_info", (3, 15, 1))
        with pytest.raises(SystemExit, match="this is 3.15.\nInstall 3.14 beside it"):
            START["fitting_python"]()
        for version, exit_code in [("3.14", 127), ("3.13", 0), ("3.11", 0)]:  # 127: pyenv's stub for one not chosen
            helpers.write(tmp_path / f"python{version}", f"#!/bin/sh\nexit {exit_code}\n").chmod(0o755)
        assert START["fitting_python"]() == ["python3.13"]


def test_a_notebooks_shell_finds_tlbook(monkeypatch):
    paths_seen = []
    monkeypatch.setenv("PATH", "")
    monkeypatch.setitem(START["main"].__globals__, "install", lambda extras: None)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("subprocess.run", lambda *_, **__: paths_seen.append(os.environ["PATH"]) or sys.exit())
    with pytest.raises(SystemExit):
        START["main"](["jupyter"])
    assert paths_seen[0].split(os.pathsep)[0] == str(START["PYTHON"].parent)
