"""Downloads, against a server on this machine."""

import dataclasses
import hashlib
import http.server
import io
import tarfile
import threading
import time
import zipfile

import pytest
from click.testing import CliRunner

from tlbook import current, datasets, paths
from tlbook.cli import main
from tlbook.datasets import download, manifest, store
from tlbook.datasets.manifest import DataFile, Dataset
from tlbook.messages import TlbookError

NO_MIRROR_IN_CHINA = {"speeches", "celeba", "div2k", "messages"}  # none is known; docs/data.md says what to do
NO_MIRROR_IN_CHINA |= {"vgg16", "vgg19", "vgg19_features", "inception_v3"}
TEXT = b"the right words " * 1000
buffer = io.BytesIO()
with zipfile.ZipFile(buffer, "w") as zipped:
    zipped.writestr("text8", TEXT)
ZIP = buffer.getvalue()


class Mirror(http.server.BaseHTTPRequestHandler):
    """The first part of the path says how it behaves."""

    def do_GET(self):
        behaviour = self.path.split("/")[1]
        self.server.asked.append(behaviour)
        content = ZIP if self.path.endswith(".zip") else TEXT
        if behaviour == "forbidden":
            return self.send_error(403)
        if behaviour == "silent":
            return time.sleep(1)
        content = {"page": b"<html>" + content[6:], "altered": content[:-1] + b"!"}.get(behaviour, content)
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content[:-10] if behaviour == "cut" else content)
        return None

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.delenv("TLBOOK_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def text8(server, monkeypatch):
    """text8(zip's mirrors, plain text's mirrors) puts a small text8 on the local server into the manifest."""

    def install(zip_mirrors=(), text_mirrors=()):
        zips, texts = ([f"{server.url}/{name}/" for name in names] for names in (zip_mirrors, text_mirrors))
        files = [
            DataFile("text8.zip", zips, f"sha256:{hashlib.sha256(ZIP).hexdigest()}", len(ZIP)),
            DataFile("text8.txt", texts, least_size=10_000, begins="[a-z ]{100}", instead_of="text8.zip"),
        ]
        monkeypatch.setitem(manifest.datasets(), "text8", dataclasses.replace(manifest.find("text8"), files=files))

    return install


def command(*arguments):
    return CliRunner().invoke(main, ["data", *map(str, arguments)])


def test_mirrors_are_tried_in_order_and_once(server, text8, capsys):
    text8(["forbidden", "silent", "cut", "altered", "good", "unneeded"])
    assert [path.read_bytes() for path in datasets.files("text8") + datasets.files("text8")] == [ZIP, ZIP]
    assert server.asked == ["forbidden", "silent", "cut", "altered", "good"]
    assert current.run.observed.datasets == {"text8": "book"}
    output = capsys.readouterr()
    assert all(cause in output.out for cause in ["403", "no answer", "connection broke", "digest"])
    assert "100%" in output.err


def test_a_failed_download_leaves_nothing_and_says_what_to_do(text8):
    text8(["cut", "altered"], ["cut", "page"])
    with pytest.raises(TlbookError, match=r"(?s)tlbook data add text8.*--quick"):
        datasets.files("text8")
    assert list((store.home() / "text8").iterdir()) == []
    assert current.run.observed.datasets == {}


def test_a_file_without_a_digest_is_called_unverified(text8, capsys):
    text8(["forbidden"], ["good"])
    assert datasets.files("text8")[0].read_bytes() == TEXT
    assert "unverified" in capsys.readouterr().out
    assert current.run.observed.datasets == {"text8": "unverified"}
    assert "text8: unverified" in command("verify").output


def test_ones_own_mirror_replaces_the_others(server, text8, monkeypatch):
    text8(["forbidden"])
    monkeypatch.setenv("TLBOOK_MIRROR", f"{server.url}/classroom")
    assert "text8: verified" in command("fetch", "text8").output
    assert server.asked == ["classroom"]


def test_damage_is_found_and_mended(text8):
    text8(["good"])
    [path] = datasets.files("text8")
    path.write_bytes(ZIP[::-1])
    assert (command("verify").exit_code, "damaged" in command("list").output) == (1, True)
    assert datasets.files("text8")[0].read_bytes() == ZIP
    assert command("verify").exit_code == 0


def test_a_file_obtained_by_hand_is_known_by_its_content(text8, tmp_path):
    text8()
    (tmp_path / "text8.zip").write_bytes(ZIP[:-1])
    refused = command("add", "text8", "text8.zip")
    assert (refused.exit_code, f"{len(ZIP) - 1:,} bytes" in refused.output) == (2, True)
    (tmp_path / "下载 (1).zip").write_bytes(ZIP)
    assert "text8: verified" in command("add", "下载 (1).zip").output


@pytest.fixture
def treebank(tmp_path, monkeypatch):
    """The sample's archive and its three texts, in the folder 资料, pass for the book's."""
    real, folder = manifest.find("ptb"), tmp_path / "资料/ptb"
    archive = real.sample_folder / "simple-examples.tgz"
    with tarfile.open(archive) as tar:
        contents = {member.name.rpartition("/")[2]: tar.extractfile(member).read() for member in tar if member.isfile()}
    contents[archive.name] = archive.read_bytes()
    folder.mkdir(parents=True)
    files = []
    for file in real.files:
        content = contents[file.name]
        (folder if file.inside else tmp_path).joinpath(file.name).write_bytes(content)
        digest = f"md5:{hashlib.md5(content).hexdigest()}"
        files.append(dataclasses.replace(file, mirrors=[], size=len(content), digest=digest))
    monkeypatch.setitem(manifest.datasets(), "ptb", dataclasses.replace(real, files=files))
    monkeypatch.delenv("TLBOOK_MIRROR", raising=False)
    return folder


@pytest.mark.parametrize("given", ["资料", "资料/ptb", "simple-examples.tgz"])
def test_the_treebanks_texts_give_what_its_archive_gives(given, tl, treebank):
    expected = tl.files.load_ptb_dataset()
    (treebank / "README.md").write_text("not data")
    valid = (treebank / "ptb.valid.txt").rename(treebank / "ptb.valid (1).txt")
    valid.write_bytes(valid.read_bytes().replace(b"\n", b"\r\n"))
    added = command("add", given)
    assert (added.exit_code, added.output.splitlines()[-1]) == (0, "ptb: verified")
    current.start(current.Run(current.Settings(data="book")))
    assert tl.files.load_ptb_dataset() == expected
    assert current.run.observed.datasets == {"ptb": "book"}


def test_files_added_one_by_one_are_told_what_is_left(treebank):
    said = [command("add", "ptb", treebank / f"ptb.{part}.txt").output for part in ("valid", "train", "test")]
    assert [output.splitlines()[-1] for output in said] == [
        "ptb: incomplete; it still needs ptb.train.txt, ptb.test.txt",
        "ptb: incomplete; it still needs ptb.test.txt",
        "ptb: verified",
    ]


def test_a_bad_file_in_a_folder_is_named_and_the_good_ones_are_kept(treebank, tmp_path):
    (treebank / "ptb.test.txt").write_text("cut short")
    refused = command("add", "资料")
    assert (refused.exit_code, "ptb.test.txt was not added: it has 9 bytes" in refused.output) == (2, True)
    assert store.lacking(manifest.find("ptb")) == ["ptb.test.txt"]
    (tmp_path / "empty").mkdir()
    assert "No file in empty" in command("add", "empty").output


def test_a_folder_may_have_its_data_sets_name(treebank, text8, monkeypatch):
    text8()
    monkeypatch.chdir(treebank.parent)
    (treebank.parent / "text8.zip").write_bytes(ZIP)
    assert command("add", "ptb", "text8.zip").output.endswith("ptb: verified\ntext8: verified\n")


@pytest.mark.parametrize("mirrors", [(["good"], []), ([], ["good"])])
def test_tensorlayers_loader_goes_through_the_store(tl, text8, mirrors):
    text8(*mirrors)
    current.start(current.Run(current.Settings(data="book")))
    assert tl.files.load_matt_mahoney_text8_dataset() == TEXT.decode().split()


def test_other_downloads_arrive_whole_or_not_at_all(tl, server, tmp_path):
    current.start(current.Run(current.Settings(data="book")))
    with pytest.raises(TlbookError, match="connection broke"):
        tl.files.maybe_download_and_extract("x.zip", "data", f"{server.url}/cut/", extract=True)
    assert list((tmp_path / "data").iterdir()) == []
    tl.files.maybe_download_and_extract("x.zip", "data", f"{server.url}/good/", extract=True)
    assert (tmp_path / "data/text8").read_bytes() == TEXT


def test_a_sample_is_announced_as_one(capsys):
    current.start(current.Run(current.Settings(data="sample")))
    assert all(path.is_file() for path in datasets.files("mnist"))
    assert "SAMPLE, not the book's mnist" in capsys.readouterr().out
    assert current.run.observed.datasets == {"mnist": "sample"}


@pytest.mark.parametrize("dataset", manifest.datasets().values(), ids=lambda dataset: dataset.name)
def test_every_set_can_be_had_in_china_and_every_file_is_checked(dataset: Dataset):
    assert all(file.digest or (file.least_size and file.begins) for file in dataset.files)
    if dataset.is_embedded_whole:
        assert store.state(dataset) == "verified"
    else:
        mirrors = [[url for file in forms for url in file.mirrors] for forms in dataset.parts()]
        assert all(any("bcebos" in url for url in urls) for urls in mirrors) != (dataset.name in NO_MIRROR_IN_CHINA)
        assert bool(mirrors and all(mirrors)) != bool(dataset.page)
        assert dataset.sample["licence"] and dataset.sample["credit"]
        assert all((dataset.sample_folder / name).exists() for name in dataset.sample["files"])


def test_links_names_each_mirror_that_fails(text8, server):
    text8(["good"])
    assert CliRunner().invoke(main, ["data", "links", "text8"]).exit_code == 0
    text8(["forbidden", "good", "silent"])
    outcome = CliRunner().invoke(main, ["data", "links", "text8"])
    assert outcome.exit_code == 1
    assert [line.endswith(": ok") for line in outcome.output.splitlines()] == [False, True, False]
    assert "bytes" in download.link_fault(f"{server.url}/good/text8.zip", size=5)
    assert not store.home().exists()


def test_an_archive_in_a_read_only_folder_is_unpacked_in_the_users_cache(tmp_path, monkeypatch):
    shared = tmp_path / "shared"
    shared.mkdir()
    (shared / "text8.zip").write_bytes(ZIP)
    monkeypatch.setattr(paths, "cache", lambda: tmp_path / "cache")
    monkeypatch.setattr(paths, "write_fault", lambda folder: "read-only")  # no permission stops root
    assert (store.unpacked(shared / "text8.zip") / "text8").read_bytes() == TEXT
    assert [path.name for path in shared.iterdir()] == ["text8.zip"]
