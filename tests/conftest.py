import helpers
import hypothesis
import pytest

import tlbook
from tlbook import current

pytest_plugins = ["matrix.plugin"]

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
hypothesis.settings.load_profile("seeded")

ON_REQUEST = {  # by marker
    "notebook": ("--notebooks", "execute every listing's notebook"),
    "hub": ("--hub", "download VGG16 (550 MB) from Hugging Face, and test it"),
    "browser": ("--browser", "drive the site and JupyterLab in Chromium, which has to be installed"),
    "install": ("--installs", "install tlbook from a wheel and from git, outside the checkout"),
    "stack_2018": ("--stack-2018", "run the book cells on the real 2018 stack, with the Python 3.6 in PYTHON_2018"),
}


def pytest_addoption(parser):
    parser.addoption("--require-gpu", action="store_true", help="fail GPU tests, instead of skipping, without a GPU")
    for option, purpose in ON_REQUEST.values():
        parser.addoption(option, action="store_true", help=f"also {purpose}")
    parser.addoption("--shard", default="1/1", metavar="K/N", help="run every Nth selected test, from the Kth")


@pytest.hookimpl(trylast=True)  # after -m and -k have made their selection
def pytest_collection_modifyitems(config, items):
    shard, shards = map(int, config.getoption("--shard").split("/"))
    unasked = [marker for marker, (option, _) in ON_REQUEST.items() if not config.getoption(option)]
    wanted = [item for item in items if not any(map(item.get_closest_marker, unasked))]
    kept = wanted[shard - 1 :: shards]
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = kept


@pytest.fixture(scope="session")
def has_gpu():
    probe = "import tensorflow as tf; print(len(tf.config.list_physical_devices('GPU')))"
    return int(helpers.succeeded(helpers.python("-c", probe, cwd=helpers.TESTS))) > 0


@pytest.fixture(autouse=True)
def gpu_if_marked(request):
    if request.node.get_closest_marker("gpu") and not request.getfixturevalue("has_gpu"):
        if request.config.getoption("--require-gpu"):
            pytest.fail("--require-gpu was given, but TensorFlow sees no GPU", pytrace=False)
        pytest.skip("TensorFlow sees no GPU")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Each test works in an empty folder, in English, away from the user's data."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TLBOOK_LANG", "en")
    monkeypatch.setenv("TLBOOK_DATA", str(tmp_path / "downloads"))
    monkeypatch.setitem(helpers.ENVIRONMENT, "TLBOOK_DATA", str(tmp_path / "downloads"))
    monkeypatch.setattr(current, "run", current.Run())


@pytest.fixture
def tf(own_folders):
    """The book's TensorFlow in this process, with an empty graph."""
    tlbook.setup(data="sample", device="cpu")
    import tensorflow

    with tensorflow.Graph().as_default():
        yield tensorflow


@pytest.fixture
def tl(tf):
    import tensorlayer

    return tensorlayer
