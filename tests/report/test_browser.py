"""The page in a real browser."""

import re
import shutil

import pytest

from tests.pictures import HOSTILE

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")

PASTE = """() => document.addEventListener("paste", ({ clipboardData }) => {
  window.pasted = ["text/plain", "text/html"].map((type) => clipboardData.getData(type));
})"""


def test_the_page_works_offline_and_without_error(study, tmp_path):
    address, events, requests = study.report(tmp_path / "page.html").as_uri(), [], []
    with sync_api.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page(offline=True)
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)

        drawn = page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
        assert drawn == [True] * len(study.plots)
        for width, media in (360, "screen"), (1280, "screen"), (680, "print"):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(media=media)
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert not page.locator("button").first.is_visible()
        page.emulate_media(media="screen")

        table = page.locator(".exhibit", has_text="Answers by class")
        assert all(name in table.inner_text() for name in HOSTILE)
        for button, content in ("CSV", '"\'=1+1"'), ("LaTeX", r"\$x\textasciicircum{}\{"):
            with page.expect_download() as download:
                table.get_by_role("button", name=button).click()
            assert content in download.value.path().read_text(encoding="utf-8")
        with page.expect_download() as download:
            page.get_by_role("button", name="SVG").first.click()
        assert download.value.suggested_filename == "profiles.svg"

        page.evaluate(PASTE)
        table.get_by_role("button", name="Copy").click()
        page.keyboard.press("ControlOrMeta+V")
        text, html = page.evaluate("window.pasted")
        assert re.match("Answers by class.*\nitem\tanswer\t1\t2", text)
        assert ">&lt;script&gt;alert(1)&lt;/script&gt;</td>" in html

        table = page.locator(".exhibit", has_text="Enumeration")
        table.get_by_role("button", name="Copy").click()
        page.keyboard.press("ControlOrMeta+V")
        text, html = page.evaluate("window.pasted")
        assert text.splitlines()[-1].startswith("Bold marks the best.")
        assert re.search(r">Enumeration</p>.*<thead>.*>BIC</th>.*bold.*</table><p.*>Bold", html)

        page.set_viewport_size({"width": 360, "height": 800})
        first, last = table.locator(".scroll td").first, table.locator(".scroll td").last
        before = first.bounding_box()["x"], last.bounding_box()["x"]
        table.locator(".scroll").evaluate("box => box.scrollLeft = 200")
        assert first.bounding_box()["x"] == pytest.approx(before[0], abs=1)
        assert last.bounding_box()["x"] == pytest.approx(before[1] - 200, abs=1)
        shrunk = "[...document.images].map((image) => image.getBoundingClientRect().width"
        shrunk += " / image.getAttribute('width'))"
        assert min(page.evaluate(shrunk)) > 0.74

    assert events == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]
