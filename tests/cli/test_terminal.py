from partita.report.document import Column, Document, Table
from partita.report.render.terminal import print_document


def test_a_wide_table_goes_on_below_and_loses_no_cell(capsys):
    columns = [Column("name"), Column("k", 0), *(Column(f"metric{j}", 0) for j in range(20))]
    table = Table("", columns, [["[bold]", 3, *range(1000, 1020)]], keys=2)
    print_document(Document("", lead=[table]))
    lines = capsys.readouterr().out.splitlines()
    rows = [line.split() for line in lines if line.startswith("[bold]")]
    assert max(map(len, lines)) <= 80
    assert {row[1] for row in rows} == {"3"}
    assert [int(cell) for row in rows for cell in row[2:]] == list(range(1000, 1020))
