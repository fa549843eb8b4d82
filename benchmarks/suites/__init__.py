"""Each module is a suite: its `rows()` yields a `harness.Row` for each figure."""
