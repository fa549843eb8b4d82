site_name: partita
strict: true
theme: readthedocs
extra_css: [manual.css]
exclude_docs: |
  *.py
validation:
  omitted_files: warn
  anchors: warn
nav:
  - Starting:
      - index.md
      - ui.md
      - learning.md
      - coming-from.md
      - reading-files.md
  - Finding classes:
      - tutorial-classes.md
      - methods-classes.md
      - evidence.md
      - mixtures.md
      - items.md
  - Relating them to other things:
      - covariates.md
      - groups.md
      - multilevel.md
  - Following people over time:
      - transitions.md
      - trajectories.md
  - Clustering variables:
      - tutorial-trees.md
      - methods-scales.md
      - methods-trees.md
      - coefficients.md
      - tables.md
  - Writing it up:
      - tutorial-paper.md
      - reports.md
  - Comparing methods:
      - tutorial-sweeps.md
      - sweeps.md
      - simulation.md
      - store.md
  - Extending partita:
      - plugins.md
      - architecture.md
  - Looking up:
      - reference.md
      - limits.md
      - benchmarks.md
