"""Draw the pictures in this folder from the examples: `./run python docs/images/make.py`."""

from pathlib import Path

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


if __name__ == "__main__":
    main()
