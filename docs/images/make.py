"""Draw the pictures in this folder from the examples: `./run python docs/images/make.py`."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import partita

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples"


def main() -> None:
    survey = EXAMPLES / "survey.csv"
    classes = partita.select_classes(survey, no_store=True)
    tree = partita.cluster_variables(survey, bootstrap=1000, no_store=True)
    pupils = EXAMPLES / "pupils.csv"
    grid = {"epsilon": "0:1:0.1", "xi": "0:1:0.1"}
    study = {
        "analysis": "tree",
        "data": pupils,
        "exclude": "school",
        "criterion": "vl",
        "set": grid,
    }
    pictures = {
        "classes": classes.plot_profiles(),
        "choice": classes.plot_fit(),
        "tree": tree.plot_dendrogram(),
        "sweep": partita.sweep(study, permutations=0, no_store=True).plot_sweep(),
        "simulation": partita.sweep(EXAMPLES / "which-index.toml", no_store=True).plot(),
        "table": partita.analyse_table(
            pupils, columns="track,stays_on", no_store=True
        ).plot_mosaic(),
    }
    for name, drawn in pictures.items():
        drawn.figure.savefig(HERE / f"{name}.png", dpi=130)
    photograph_the_interface(survey)


def photograph_the_interface(survey: Path) -> None:
    """It needs Chromium on the PATH."""
    command = [Path(sys.executable).with_name("partita"), "ui", "--no-browser", "--port", "0"]
    with TemporaryDirectory() as folder, sync_playwright() as driver:
        store = Path(folder, "partita.db")
        study = partita.select_classes(
            shutil.copy(survey, folder), name="Kinds of student", store=store
        )
        assert study.recommended is not None
        study.recommended.rename(["Thriving", "Unconvinced", "Lonely", "Struggling"])
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1240, "height": 860})
                page.goto(server.stdout.readline())
                page.get_by_role("link", name="Kinds of student").click()
                page.locator(".picture:first-child img:not(.waiting)").first.wait_for()
                page.screenshot(path=HERE / "ui.png")
            finally:
                server.kill()


if __name__ == "__main__":
    main()
