from graphlib import TopologicalSorter

import grimp


def test_no_files_import_each_other_in_a_circle():
    """grimp counts imports under TYPE_CHECKING and inside functions too."""
    graph = grimp.build_graph("partita", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert "partita.core.reading" in imports["partita.core.experiment.origins"]
    TopologicalSorter(imports).prepare()  # raises CycleError, with the circle
