"""The installs of docs/install.md, in an environment outside the checkout."""

import os
import shutil
import subprocess
import venv
import zipfile

import helpers
import pytest

from tlbook import paths

pytestmark = pytest.mark.install


def run(*command, cwd, **env):
    process = subprocess.run(command, cwd=cwd, env=helpers.ENVIRONMENT | env, capture_output=True, encoding="utf-8")
    return helpers.succeeded(process)


def repository_of_this_tree(folder):
    """With what is not committed yet, and with a run of a reader's, which git ignores."""
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=paths.ROOT).split("\0"):
        if (paths.ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(paths.ROOT / name, folder / name)
    helpers.write(folder / "chapters/ch05_word_vectors/runs/mine/private.txt", "not for the class")
    for command in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "-m."]):
        run("git", *command, cwd=folder)
    return folder


def assert_it_works(environment, folder):
    [package] = environment.glob("**/site-packages/tlbook")
    before = {path: path.stat().st_mtime_ns for path in package.rglob("*")}
    tlbook = shutil.which("tlbook", path=environment / ("Scripts" if os.name == "nt" else "bin"))
    folder.mkdir()

    run(tlbook, "run", "ch05/word2vec", "--quick", "--max-steps=20", "--out=out", cwd=folder)
    assert (folder / "out/tsne.png").exists()
    run(tlbook, "init", "work", cwd=folder)
    typed = (folder / "work/ch02_multilayer_perceptron/mnist_simple.py").read_text(encoding="utf-8")
    (folder / "mine.py").write_text(typed.replace("keep=0.8", "keep=0.3"), encoding="utf-8")
    options = {"cwd": folder, "env": helpers.ENVIRONMENT, "capture_output": True, "encoding": "utf-8"}
    diff = subprocess.run([tlbook, "diff", "mine.py"], **options)
    assert diff.returncode == 1 and "keep=0.3" in diff.stdout
    assert "only in a clone" in subprocess.run([tlbook, "upstream", "--checkout=.", "--record"], **options).stderr
    assert {path: path.stat().st_mtime_ns for path in package.rglob("*")} == before


def test_a_kit_of_wheels_with_no_index_and_then_a_git_address(tmp_path):
    clone, kit, environment = repository_of_this_tree(tmp_path / "clone"), tmp_path / "wheels", tmp_path / "课堂 env"
    venv.create(environment, with_pip=True)
    pip = [environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python"), "-m", "pip"]

    run(*pip, "wheel", "-c", "constraints.txt", "-w", kit, ".[jupyter]", cwd=clone)
    [wheel] = kit.glob("tlbook-*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "private" in name]
    no_settings = {"PIP_CONFIG_FILE": os.devnull}  # so that the kit is all that pip can see
    run(
        *pip, "--isolated", "install", "--no-index", "--find-links", kit, "tlbook[jupyter]", cwd=tmp_path, **no_settings
    )
    assert_it_works(environment, tmp_path / "from_wheel")

    run(*pip, "uninstall", "--yes", "tlbook", cwd=tmp_path)
    run(*pip, "install", f"git+{clone.as_uri()}", cwd=tmp_path)
    assert_it_works(environment, tmp_path / "from_git")
    for large in (environment, kit):  # pytest keeps its last three folders
        shutil.rmtree(large)
