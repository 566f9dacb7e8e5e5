"""Installs tlbook into .venv the first time, then runs it. Needs only Python 3.11 or 3.12, with pip.

python start.py run ch05/word2vec --quick    any tlbook command
python start.py test                         the tests; what follows goes to pytest
python start.py jupyter                      JupyterLab, for the notebooks in chapters/
python start.py site                         builds the site into build/site
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_THE_CLONE = {"test": ("[dev]", "pytest"), "site": ("[site]", "website"), "jupyter": ("[jupyter]", "jupyterlab")}


def install(extras: str) -> None:
    """Does nothing if these extras were installed from the same lock."""
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(inputs).hexdigest()[:12]}{extras}"
    if stamp.exists():
        return
    print("正在安装到 .venv，只需一次 / Installing into .venv; this happens once", file=sys.stderr, flush=True)
    if not any(ENVIRONMENT.glob("installed-*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("安装失败，原因见上 / The installation failed; pip says why above")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info[:2] not in [(3, 11), (3, 12)]:
        sys.exit(f"需要 Python 3.11 或 3.12 / tlbook needs Python 3.11 or 3.12, and this is {sys.version.split()[0]}")
    extras, module = IN_THE_CLONE.get("".join(arguments[:1]), ("", ""))
    install(extras)
    command = [module, *arguments[1:]] if module else ["tlbook", *arguments]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches tlbook too, which needs time to stop cleanly
    return subprocess.run([str(PYTHON), "-m", *command], cwd=ROOT if module else None).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
