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
  - index.md
  - Tutorials:
      - tutorial-classes.md
      - tutorial-paper.md
      - tutorial-trees.md
      - tutorial-sweeps.md
      - coming-from.md
      - learning.md
  - Using it:
      - reading-files.md
      - reports.md
      - sweeps.md
      - simulation.md
      - store.md
  - Methods:
      - methods-classes.md
      - evidence.md
      - mixtures.md
      - items.md
      - groups.md
      - covariates.md
      - transitions.md
      - methods-trees.md
      - methods-scales.md
      - coefficients.md
      - tables.md
  - Extending it:
      - plugins.md
      - architecture.md
  - Look-up:
      - reference.md
      - limits.md
      - benchmarks.md
