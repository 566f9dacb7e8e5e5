"""Installs tlbook into .venv the first time, then runs it. Needs only Python 3.11 to 3.14, with pip.

python start.py run ch05/word2vec --quick    any tlbook command
python start.py test                         the tests; what follows goes to pytest
python start.py jupyter                      JupyterLab, for the notebooks in chapters/
python start.py site                         builds the site into build/site
"""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IN_THE_CLONE = {"test": ("[dev]", "pytest"), "site": ("[site]", "website"), "jupyter": ("[jupyter]", "jupyterlab")}
VERSIONS = ["3.14", "3.13", "3.12", "3.11"]  # TensorFlow has no build for 3.15 yet
NO_PYTHON = """\
需要 Python {oldest} 到 {newest}（TensorFlow 还不支持更新的版本），而这是 {this}。
请另外安装 {newest}，再运行同一条命令。
tlbook needs Python {oldest} to {newest} (TensorFlow has no build for a later one), and this is {this}.
Install {newest} beside it, and give the same command again."""


def fitting_python() -> list[str]:
    """The command for this Python or, if it does not fit, for another on this computer that does."""
    this = "{}.{}".format(*sys.version_info)
    if this in VERSIONS:
        return [sys.executable]
    for version in VERSIONS:
        command = ["py", f"-{version}"] if os.name == "nt" else [f"python{version}"]
        if shutil.which(command[0]) and not subprocess.run([*command, "-V"], cwd=ROOT, capture_output=True).returncode:
            return command
    sys.exit(NO_PYTHON.format(oldest=VERSIONS[-1], newest=VERSIONS[0], this=this))


def install(extras: str) -> None:
    """Does nothing if these extras were installed from the same lock."""
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(inputs).hexdigest()[:12]}{extras}"
    if stamp.exists():
        return
    if not any(ENVIRONMENT.glob("installed-*")):
        subprocess.run([*fitting_python(), "-m", "venv", str(ENVIRONMENT)], cwd=ROOT, check=True)
    print("正在安装到 .venv，只需一次 / Installing into .venv; this happens once", file=sys.stderr, flush=True)
    pip = [str(PYTHON), "-m", "pip", "install", "-c", "constraints.txt", "-e", f".{extras}"]
    if subprocess.run(pip, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit("安装失败，原因见上 / The installation failed; pip says why above")
    stamp.touch()


def main(arguments: list[str]) -> int:
    extras, module = IN_THE_CLONE.get("".join(arguments[:1]), ("", ""))
    install(extras)
    command = [module, *arguments[1:]] if module else ["tlbook", *arguments]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches tlbook too, which needs time to stop cleanly
    os.environ["PATH"] = f"{PYTHON.parent}{os.pathsep}{os.environ.get('PATH', '')}"  # for `!tlbook` in a notebook
    return subprocess.run([str(PYTHON), "-m", *command], cwd=ROOT if module else None).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
