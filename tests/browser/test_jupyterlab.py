"""Chapter 5's notebook in a real JupyterLab, by mouse and keyboard."""

import json
import re
import secrets
import subprocess
import sys
import threading

import helpers
import pytest
from playwright.sync_api import expect

from tlbook.book import catalog

pytestmark = pytest.mark.browser
PATIENT = {"timeout": 180_000}


@pytest.fixture
def lab(tmp_path):
    """The address of word2vec.ipynb, whose training is cut to a twentieth."""
    notebook = catalog.find("ch05/word2vec").notebook.read_text(encoding="utf-8")
    helpers.write(tmp_path / "word2vec.ipynb", notebook.replace("n_epoch = 20", "n_epoch = 1"))
    settings = tmp_path / "jupyter/settings/@jupyterlab"
    helpers.write(settings / "notebook-extension/tracker.jupyterlab-settings", '{"windowingMode": "none"}')
    helpers.write(settings / "apputils-extension/notification.jupyterlab-settings", '{"fetchNews": "false"}')
    folders = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "spaces",
        "JUPYTER_RUNTIME_DIR": "run",
    }
    env = helpers.ENVIRONMENT | {name: str(tmp_path / "jupyter" / folder) for name, folder in folders.items()}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += [
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    token = secrets.token_hex()
    with subprocess.Popen(command, cwd=tmp_path, env=env | {"JUPYTER_TOKEN": token}, stderr=subprocess.PIPE) as server:
        try:
            address = next(match for line in server.stderr if (match := re.search(rb"http://127.0.0.1:\d+", line)))
            threading.Thread(target=server.stderr.read, daemon=True).start()
            yield f"{address[0].decode()}/lab/tree/word2vec.ipynb?token={token}"
        finally:
            server.terminate()


def cell_with(page, code):
    return page.locator(".jp-CodeCell").filter(has=page.locator(".cm-content", has_text=code)).first


def retype(page, old, new):
    cell_with(page, old).locator(".cm-line", has_text=old).first.click()
    for key in ("End", "Shift+Home"):
        page.keyboard.press(key)
    page.keyboard.insert_text(new)


def menu(page, title, entry):
    page.locator(".lm-MenuBar-item", has_text=title).click()
    page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).click()


def newest_result(page, folder, count):
    """Waits until `count` runs have finished."""
    for _ in range(360):
        if len(results := sorted(folder.glob("runs/*/result.json"))) == count:
            return json.loads(results[-1].read_text(encoding="utf-8"))
        page.wait_for_timeout(500)
    pytest.fail("\n".join(page.locator(".jp-OutputArea").all_inner_texts())[-3000:])


def test_run_all_change_rerun_interrupt_and_run_again(lab, page, tmp_path):
    page.goto(lab)
    expect(page.locator(".jp-StatusBar-TextItem", has_text="Idle")).to_be_visible(**PATIENT)
    expect(page.locator(".jp-RenderedMarkdown", has_text="快速模式")).to_contain_text("quick = False")
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')

    menu(page, "Run", "Run All Cells")
    assert newest_result(page, tmp_path, 1)["parameters"]["optimizer"] == "adagrad"
    expect(page.locator(".jp-OutputArea img")).to_have_count(1)

    network = cell_with(page, "Word2vecEmbeddingInputlayer")
    network.locator(".cm-line").first.click()
    page.keyboard.press("Control+Enter")
    expect(network.locator(".jp-OutputArea")).to_contain_text("[tlbook]", **PATIENT)  # that its variables are new
    expect(errors).to_have_count(0)

    retype(page, 'optimizer = "adagrad"', 'optimizer = "sgd"')
    retype(page, "n_epoch = 1", "n_epoch = 1000")
    menu(page, "Run", "Run All Cells")
    training = cell_with(page, "generate_skip_gram_batch").locator(".jp-OutputArea")
    expect(training).to_contain_text(re.compile(r"\d+%\|.*/s"), **PATIENT)
    menu(page, "Kernel", "Interrupt Kernel")
    expect(training).to_contain_text("KeyboardInterrupt", **PATIENT)

    retype(page, "n_epoch = 1000", "n_epoch = 1")
    menu(page, "Run", "Run All Cells")
    result = newest_result(page, tmp_path, 2)
    assert (result["parameters"]["optimizer"], result["data"]) == ("sgd", "sample")
    assert result["metrics"]["final_loss"] < result["metrics"]["initial_loss"] / 5
    expect(page.locator(".jp-OutputArea img")).to_have_count(1)
    expect(errors).to_have_count(0)
