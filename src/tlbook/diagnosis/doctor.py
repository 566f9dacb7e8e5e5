"""What `tlbook doctor` looks at. TensorFlow starts in a child process, since a broken one can take its host along."""

import json
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import Any

from packaging.requirements import Requirement

from tlbook import paths
from tlbook.bridge.libraries import fonts
from tlbook.datasets import manifest, store
from tlbook.messages import TlbookError, text

FINE, NOTE, PROBLEM = "fine", "note", "problem"
SHOWN_PACKAGES = ("tensorlayer", "tensorflow", "tf-keras", "numpy")
START = """
import json, tlbook
tlbook.setup()
import tensorflow as tf
tf.Session().run(tf.ones([2, 2]) @ tf.ones([2, 2]))
from tlbook import patching
from tlbook.runner.notebook import rebuilding
from tlbook.runner.overlay import native_reads
patches = [patch.describe() for patch in patching.known]
print(json.dumps({"gpus": len(tf.config.list_physical_devices("GPU")), "patches": patches}))
"""
Findings = Iterator[tuple[str, str]]


def findings() -> Findings:
    yield FINE, f"tlbook {metadata.version('tlbook')}, Python {platform.python_version()} ({sys.executable})"
    yield from packages()
    yield from tensorflow()
    yield from font()
    yield from data()


def packages() -> Findings:
    for wanted in map(Requirement, metadata.requires("tlbook") or []):
        if wanted.marker:  # an extra's
            continue
        found = next((one.version for one in metadata.distributions(name=wanted.name)), None)
        if found is None:
            yield PROBLEM, text("install.missing", name=wanted.name, wanted=wanted)
        elif not wanted.specifier.contains(found, prereleases=True):
            yield PROBLEM, text("install.wrong_version", name=wanted.name, found=found, wanted=wanted)
        elif wanted.name in SHOWN_PACKAGES:
            yield FINE, f"{wanted.name} {found}"


def started() -> dict[str, Any]:
    """What a process that has set itself up finds: its GPUs, and its patches."""
    child = subprocess.run([sys.executable, "-P", "-c", START], capture_output=True, text=True, errors="replace")
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2]
        raise TlbookError("install.does_not_start", status=child.returncode, cause=cause)
    return json.loads(child.stdout.splitlines()[-1])


def state_of(patch: dict[str, Any]) -> str:
    return text("install.patch_lacks" if patch["missing"] else f"install.patch_{patch['state']}", **patch)


def tensorflow() -> Findings:
    try:
        found = started()
    except TlbookError as error:
        yield PROBLEM, str(error)
        return
    yield from ((NOTE, f"{one['name']}: {state_of(one)}") for one in found["patches"] if one["missing"])
    if count := found["gpus"]:
        yield FINE, text("install.has_gpu", count=count)
    elif not (card := nvidia_card()):
        yield FINE, text("install.no_card")
    elif os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        yield PROBLEM, text("install.card_hidden", card=card)
    else:
        yield PROBLEM, text("install.card_on_windows" if sys.platform == "win32" else "install.card_unseen", card=card)


def nvidia_card() -> str:
    """The first that the driver knows of."""
    if not (program := shutil.which("nvidia-smi")):
        return ""
    asked = subprocess.run([program, "--query-gpu=name", "--format=csv,noheader"], capture_output=True, text=True)
    return "" if asked.returncode else asked.stdout.partition("\n")[0].strip()


def font() -> Findings:
    family = fonts.chinese_family()
    yield (FINE, text("install.font", family=family)) if family else (NOTE, text("pictures.no_chinese_font"))


def data() -> Findings:
    yield FINE, text("data.folder", path=store.home())
    if store.home().exists() and paths.write_fault(store.home()):
        yield NOTE, text("install.read_only")
    for dataset in manifest.datasets().values():
        for path, cause in store.damage(dataset).items():
            yield PROBLEM, text("data.damaged_file", path=path, cause=cause, name=dataset.name)
