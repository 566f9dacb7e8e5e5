"""The site, with one listing run, as a reader meets it."""

import functools
import http.server
import threading

import helpers
import pytest
from playwright.sync_api import expect

from tlbook import paths
from tlbook.book import catalog

pytestmark = pytest.mark.browser
LISTING = catalog.find("ch01/linear_regression")
ITS_PAGE = "chapters/ch01_introduction/linear_regression.html"


@pytest.fixture
def site(tmp_path):
    helpers.succeeded(helpers.python("-m", "website", f"--only={LISTING.id}", f"--out={tmp_path}/site", cwd=paths.ROOT))
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def assert_the_page_is_the_script(page, listing):
    page.wait_for_url(f"**/{listing.path.stem}.html")
    numbered = page.evaluate(
        "[...document.querySelectorAll('.cell_input pre:has(.linenos)')].flatMap(pre => pre.textContent.split('\\n'))"
    )
    lines = listing.path.read_text(encoding="utf-8").splitlines()
    shown = set(map(str.strip, numbered))
    code = {f"{number}{line}" for number, line in enumerate(lines, 1) if line.strip() and not line.startswith("#")}
    assert code <= shown


def results_for(page, address, query):
    page.goto(address)
    page.locator(".sidebar-search").fill(query)
    page.keyboard.press("Enter")
    expect(page.locator(".search-summary")).not_to_be_empty()
    return " ".join(link.get_attribute("href") for link in page.locator("ul.search > li > a").all())


def test_the_site(site, page, tmp_path):
    page.goto(f"{site}/index.html")
    page.locator(".sidebar-tree").get_by_text("All listings").click()
    page.locator("article").get_by_text(LISTING.id).click()
    assert_the_page_is_the_script(page, LISTING)
    expect(page.locator(".cell_output").last).to_contain_text("slope = ")
    assert (
        page.locator(".cell_output img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)") > 300
    )
    assert "/tmp" not in page.content() and str(paths.ROOT) not in page.content()

    cell = page.locator(".cell_input", has_text="n_steps = 200")
    cell.hover()
    cell.locator(".copybtn").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "n_steps = 200" in copied and copied in LISTING.path.read_text(encoding="utf-8")
    with page.expect_download() as download:
        page.get_by_text("笔记本 / Notebook").click()
    assert download.value.path().read_bytes() == LISTING.notebook.read_bytes()

    page.goto(f"{site}/chapters/ch12_text_to_image/gan_cls.html")
    assert_the_page_is_the_script(page, catalog.find("ch12/gan_cls"))
    page.goto(f"{site}/errata.html")
    page.locator("tr", has_text="140").get_by_role("link").first.click()
    assert "#erratum-adagrad-gpu" in page.url
    page.goto(f"{site}/matrix.html")
    expect(page.locator("tr", has_text=LISTING.id)).to_contain_text("passed")

    assert "word2vec.html" in results_for(page, site, "上下文相似的词")
    assert "errata.html" in results_for(page, site, "Adagrad 显卡") + results_for(page, site, "float_ref")
    assert results_for(page, site, "红烧狮子头") == ""
    assert "word2vec_fast.html" in results_for(
        page, (tmp_path / "site/index.html").as_uri(), "负采样"
    )  # with no server

    for width in (1400, 375):
        page.set_viewport_size({"width": width, "height": 800})
        for name in ("index.html", ITS_PAGE, "errata.html", "matrix.html", "docs/speed.html"):
            page.goto(f"{site}/{name}")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
    assert page.outside == []
