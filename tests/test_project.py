"""What has to hold across the manifests, the messages and the lock."""

import json
import re
import string
import tomllib

import helpers
import pytest

from tlbook import messages, paths
from tlbook.book import catalog, parameters, source
from tlbook.datasets import manifest


@pytest.mark.parametrize("listing", catalog.listings(), ids=lambda listing: listing.id)
def test_a_listing_and_its_entry_fit(listing):
    code = source.read(listing.path)
    tags = [cell.tags for cell in code.cells if "[markdown]" not in code.line(cell.lines.start)]
    assert tags[:3] == [("setup",), (), ("parameters",)]
    for settings in [listing.quick, listing.quick_variants, listing.choices, *listing.presets.values()]:
        assert set(settings) <= set(parameters.defaults(code))
    assert all(values[0] == parameters.defaults(code)[name] for name, values in listing.choices.items())
    assert bool(listing.upstream) != bool(listing.no_upstream)
    assert listing.bounds and set(listing.bounds) <= set(listing.metrics)
    assert set(listing.data) <= set(manifest.datasets())
    assert f"`{listing.id}`" in listing.path.with_name("README.md").read_text(encoding="utf-8")


def test_every_script_in_a_chapter_has_an_entry():
    assert set(paths.CHAPTERS.glob("*/*.py")) == {listing.path for listing in catalog.listings()}


def test_the_manifest_offers_every_optimizer(tf):
    from tlbook.lessons.optimizers import OPTIMIZERS

    assert set(catalog.find("ch05/word2vec").choices["optimizer"]) == set(OPTIMIZERS)


@pytest.mark.parametrize("topic", [path.stem for path in (paths.PACKAGE / "messages").glob("*.toml")])
def test_every_message_is_in_both_languages(topic):
    for name, versions in messages.catalogue(topic).items():
        english, chinese = (
            {part[1] for part in string.Formatter().parse(versions[key])} - {None} for key in ("en", "zh")
        )
        assert english == chinese, name
        assert re.search("[\u4e00-\u9fff，：]", versions["zh"]), name


def test_every_message_that_the_code_names_exists():
    code = "".join(path.read_text(encoding="utf-8") for path in paths.PACKAGE.rglob("*.py"))
    keys = re.findall(r'(?:text|say|TlbookError)\(\s*"(\w+)\.(\w+)"', code)
    assert keys and [key for key in keys if key[1] not in messages.catalogue(key[0])] == []


@pytest.mark.parametrize(
    ("locale", "language"), [("zh_CN.UTF-8", "zh"), ("Chinese (Simplified)_China", "zh"), ("C", "en")]
)
def test_the_language_follows_the_locale(locale, language, monkeypatch):
    monkeypatch.delenv("TLBOOK_LANG")
    monkeypatch.setenv("LC_ALL", locale)
    assert messages.language() == language


def test_the_lock_pins_every_dependency_and_names_no_address():
    lock = (paths.ROOT / "constraints.txt").read_text(encoding="utf-8")
    project = tomllib.loads((paths.ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = project["dependencies"] + [name for extra in project["optional-dependencies"].values() for name in extra]
    assert {re.match(r"[\w-]+", name)[0] for name in wanted} - {"tlbook"} <= set(
        re.findall(r"^([\w-]+)==", lock, re.MULTILINE)
    )
    assert "://" not in lock


@pytest.mark.parametrize("command", [["--help"], ["list"], ["errata", "140"], ["data", "list"]], ids=" ".join)
def test_a_command_that_trains_nothing_imports_no_tensorflow(command, tmp_path):
    process = helpers.python("-X", "importtime", "-m", "tlbook", *command, cwd=tmp_path)
    assert helpers.succeeded(process)
    assert not re.search("tensorflow|numpy", process.stderr)


def test_list_as_json(tmp_path):
    entries = json.loads(helpers.succeeded(helpers.tlbook("list", "--json", cwd=tmp_path)))
    assert {entry["id"]: entry["path"] for entry in entries} == {one.id: str(one.path) for one in catalog.listings()}


@pytest.mark.parametrize("command", [[], ["run"], ["data", "add"]], ids=" ".join)
def test_help_is_in_the_readers_language(command, tmp_path):
    """Any of them fails if a command or an option has no Chinese."""
    english, chinese = (helpers.tlbook(*command, f"--lang={name}", "--help", cwd=tmp_path) for name in ("en", "zh"))
    assert "Language of messages" in helpers.succeeded(english)
    assert "提示语的语言" in helpers.succeeded(chinese)
