"""The interface in a real browser."""

import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import partita
from tests.web.serving import MARKUP, served, write_spss

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on PATH")


@pytest.fixture
def page(home):
    """On the first screen. Afterwards, it has had no error and asked no other host."""
    events, requests = [], []
    with served() as server, sync_api.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM).new_page(base_url=server.origin)
        page.set_default_timeout(240_000)  # The first analysis compiles.
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(server.address)
        yield page
    assert events == []
    assert all(url.removeprefix("blob:").startswith(server.origin) for url in requests)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    width = page.evaluate("document.documentElement.scrollWidth")
    page.set_viewport_size({"width": 1280, "height": 720})
    return width <= 360


def test_from_an_spss_upload_to_the_classes_of_the_command(page, cli, tmp_path, monkeypatch):
    assert "token" not in page.url
    assert fits_a_phone(page)
    page.set_input_files("[type=file]", write_spss(tmp_path / "survey.sav"))
    page.get_by_text(MARKUP).wait_for()
    page.get_by_label("q6", exact=True).press("Space")
    page.get_by_label("Role of age").select_option("outcomes")
    page.get_by_text("5 of 8 ticked").wait_for()
    page.get_by_label("k", exact=True).fill("1-x")
    page.keyboard.press("Enter")
    page.locator("#field-k #refusal").wait_for()
    assert fits_a_phone(page)
    page.get_by_label("k", exact=True).fill("1-3")
    page.get_by_role("button", name="Run the analysis").press("Enter")
    page.wait_for_url("**/experiments/1")
    assert "2 classes" in page.inner_text(".headline")
    page.locator(".picture img:not(.waiting)").first.wait_for()
    assert fits_a_phone(page)
    ours = downloaded(page, page.get_by_role("link", name="CSV", exact=True)).read_bytes()

    with monkeypatch.context() as elsewhere:
        elsewhere.chdir(tmp_path)
        typed = "survey.sav --columns q1..q5 --outcomes age --k 1-3"
        cli("classes", *typed.split(), "--export", "typed.csv")
        cli(*shlex.split(page.inner_text("#command"))[1:], "--export", "shown.csv")
        assert ours == Path("typed.csv").read_bytes() == Path("shown.csv").read_bytes()
        exec(page.inner_text("#python"), {})
        assert len(partita.Store().runs()) == 3

    page.get_by_role("link", name="k = 3").click()
    page.get_by_label("Name of class 3").fill("Doubters")
    page.get_by_label("Place of class 3").fill("1")
    page.get_by_label("Place of class 1").fill("3")
    with page.expect_navigation():
        page.get_by_role("button", name="Save names").click()
    assert [*partita.Store().class_names(3).items()] == [(3, "Doubters"), (2, ""), (1, "")]
    table = downloaded(page, page.locator(".exhibit").get_by_role("button", name="CSV").first)
    assert "Doubters" in table.read_text(encoding="utf-8").splitlines()[1]


def test_work_from_a_terminal_appears_and_is_explored(page):
    page.goto("/experiments")
    partita.simulate("survey", n=300).data.to_csv("topics.csv", index=False)
    trees = partita.cluster_variables(
        "topics.csv", criterion="sl,avl", permutations=0, name="Elsewhere"
    )
    page.get_by_role("link", name="Elsewhere").click()
    page.get_by_role("link", name="Plot", exact=True).click()
    page.locator(".scatter a").last.press("Enter")
    page.wait_for_url("**/runs/2")
    page.get_by_role("link", name="Elsewhere").click()
    page.get_by_role("button", name="Cut into 5").click()
    page.wait_for_url("**/experiments/2")
    ours = pd.read_csv(downloaded(page, page.get_by_role("link", name="CSV", exact=True)))
    assert [*ours["cluster"]] == [*trees["avl"].cut(5)]
    cut = partita.Store().experiment(2).recommended
    assert cut.own.artifacts["linkage"].tolist() == trees["avl"].linkage.tolist()
