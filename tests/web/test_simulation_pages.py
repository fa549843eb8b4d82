import re

import partita


def test_a_simulation_study_has_its_pages(client):
    simulate = {"k": 2, "items": 4, "n": [60, 90], "replications": 2}
    partita.sweep(k="1-2", starts=2, bootstrap=0, simulate=simulate)
    page = client.get("/experiments/1").text
    assert "How often the right k was chosen" in page
    figure = re.search(r'"(/[^"]*conditions\.svg[^"]*)"', page)[1]
    for address in (figure, "/", "/runs/1", "/experiments/1/report.html"):
        assert client.get(address, follow_redirects=True).status_code == 200
