from partita.cli.terminal import print_table


def test_a_wide_table_goes_on_below_and_loses_no_cell(capsys):
    headers = ["name", "k", *(f"metric{j}" for j in range(20))]
    print_table(headers, [["[bold]", 3, *range(1000, 1020)]], left=1, keys=2)
    lines = capsys.readouterr().out.splitlines()
    rows = [line.split() for line in lines if line.startswith("[bold]")]
    assert max(map(len, lines)) <= 80
    assert {row[1] for row in rows} == {"3"}
    assert [int(cell) for row in rows for cell in row[2:]] == list(range(1000, 1020))
