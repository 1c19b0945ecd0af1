"""The Bundesagentur's monthly issues, from files and from a mock on the loopback address."""

from functools import cache
from http.server import BaseHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from agency import issue, redrawn
from support import Output, kedro, needs_real_data

from konjunktur.calendar import MONTHLY
from konjunktur.errors import UserError
from konjunktur.sources import issues, kreise
from konjunktur.sources.files import Files
from konjunktur.sources.fred import FredClient
from konjunktur.sources.live import Live
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target
from konjunktur.study.inputs import Data, Inputs

PINNED = {"file": "download:de/main_data.csv", "regions": "kreise"}
NAMES = {"06415": "Hanau, Stadt"}


@cache
def germany(restated):
    """Counts and labour force that go on from the pinned rates, by a calm year's season."""
    panel = read_target(Raw.of_panel(Inputs(data=PINNED), Files()), Data(**PINNED)).panel
    months, ids = pd.period_range("2021-01", "2026-11", freq="M"), panel.series["id"]
    season = np.tile(panel.values[:, -29:-17] / panel.values[:, -25:-24], 6)[:, 5 : len(months)]
    noise = np.random.default_rng(0).normal(0, 0.004, season.shape).cumsum(axis=1)
    rates = np.hstack([panel.values[:, -5:], panel.values[:, -1:] * season * np.exp(noise)])
    force = pd.DataFrame(np.repeat(panel.labour_force[:, -1:].round(), len(months), 1), ids, months)
    counts = (force * rates / 100).round()
    starts = ("2021-01", "2023-01", "2025-01") if restated else ("2021-07", "2023-01", "2026-01")
    redrawn(counts, force, "16056", "16063", starts[0], 1)
    redrawn(counts, force, "16064", "16061", starts[1], 0.04)
    redrawn(counts, force, "06435", "06415", starts[2], 0.24, rate=1.6)
    return counts, force


@cache
def published(month, restated=False):
    counts, force = (table.copy() for table in germany(restated))
    counts.loc["09162", "2023-05"] = -1
    if month == "2024-12":  # A later issue revises this.
        counts.loc["09161", "2024-06"] += 150
    return issue(month, counts, force, NAMES)


def read(folder, months, restated=False):
    for month in months:
        (folder / f"{month}.zip").write_bytes(published(month, restated))
    data = Data(**PINNED, updates=str(folder))
    return read_target(Raw.of_panel(Inputs(data=data), Files()), data)


@needs_real_data
@pytest.mark.parametrize("restated", [False, True])
def test_issues_are_laid_over_the_history_and_joined_across_the_boundary_changes(
    tmp_path, restated
):
    found = read(tmp_path, ["2026-11", "2025-03", "2022-12", "2024-12"], restated)
    panel, (counts, force) = found.panel, germany(restated)
    assert list(panel.series["id"]) == sorted(counts.iloc[:, -1].dropna().index)
    assert len(panel.series) == 401
    hanau = panel.series.set_index("id").loc["06415"]
    assert (hanau["name"], hanau["land_name"]) == ("Hanau, Stadt", "Hessen")
    assert not len(panel.suspects.aside_at(panel.last_period).rows)

    persons = found.values * panel.labour_force / 100
    persons.columns = pd.PeriodIndex.from_ordinals(persons.columns, freq="M")
    np.testing.assert_allclose(persons.loc[:, "2026-01":], counts.loc[persons.index, "2026-01":])
    assert persons.loc["09161", "2024-06"] == pytest.approx(counts.loc["09161", "2024-06"])
    assert np.isnan(persons.loc["09162", "2023-05"])
    # No join changes the nation, or leaves a jump that the season would not have made.
    np.testing.assert_allclose(
        persons.loc[:, "2021-07":"2023-04"].sum(), counts.loc[:, "2021-07":"2023-04"].sum()
    )
    assert persons.loc["16063", "2021-03"] == pytest.approx(
        counts.loc[["16056", "16063"], "2021-03"].sum(), rel=0.01
    )
    joined = np.log(persons.loc[["06415", "06435", "16061", "16064"], "2022-01":])
    assert joined.diff(axis=1).diff(12, axis=1).abs().max(axis=None) < 0.03
    true_rates = (100 * counts / force).loc[persons.index, "2026-03":"2026-04"].to_numpy()
    assert np.abs(found.values.to_numpy()[:, -9:-7] - true_rates).mean() < 0.02  # rounding: 0.025

    estimated = {note.id: note.month for note in found.notes if note.kind == "estimated"}
    assert estimated["06415"] == f"2007-05 to {'2024-12' if restated else '2025-12'}"
    assert estimated["16063"] == f"2007-05 to {'2020-12' if restated else '2021-06'}"


@needs_real_data
def test_a_hole_names_the_missing_issue(tmp_path):
    with pytest.raises(UserError, match=r"No file has 2023-01 to 2024-12.*issue of 2024-12"):
        read(tmp_path, ["2022-12", "2026-11"])


@pytest.mark.parametrize(
    ("kept", "newest", "wanted"),
    [
        ([], "2026-11", ["2022-12", "2024-12"]),
        ([], "2027-01", ["2022-12", "2024-12", "2026-12"]),
        (["2022-12", "2024-12", "2026-11"], "2027-01", []),
        (["2023-02"], "2024-05", ["2022-12"]),
    ],
)
def test_the_fewest_issues_close_the_hole(kept, newest, wanted):
    found = issues.lacking(
        MONTHLY.parse("2021-05"), list(map(MONTHLY.parse, kept)), MONTHLY.parse(newest)
    )
    assert MONTHLY.texts(found) == wanted


@pytest.fixture
def agency(serve):
    """It limits the rate at first, and then cuts one download off. All but issues is unknown."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            folder = [*self.path.split("/"), "", ""][3]
            month = "2026-11" if folder == "Aktuell" else f"{folder[:4]}-{folder[4:]}"
            is_issue = self.path.endswith("zip.zip")
            served.requests += [folder] * is_issue
            status = 404 if not is_issue else 429 if len(served.requests) == 1 else 200
            body = published(month) if status == 200 else b""
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", "1")
            self.end_headers()
            self.wfile.write(body[:-999] if len(served.requests) == 3 else body)

    served = serve(Handler)
    return served


@needs_real_data
def test_one_live_run_publishes_todays_kreise_and_a_second_fetches_only_the_newest(agency, project):
    catalog = project / "conf/live/catalog.yml"
    catalog.write_text(
        catalog.read_text().replace("pace: 20", "pace: 0").replace("pause: 2", "pause: 0")
    )
    (project / "conf/live/study_de_kreise.yml").write_text(
        f"""de_kreise:
  data: {{bundesagentur: "{agency.url}"}}
  covariates: {{employment_expectations: {{url: "{agency.url}/survey", optional: true}}}}
"""
    )
    study = project / "conf/base/study_de_kreise.yml"
    text = study.read_text()
    quick = "  backtest: {start: 2026-05, origins: 3}\n  models: {pooled: {refit_every: 12}}\n"
    quick += "  clusterings: {pca: {k: 4}}\n  compute: {workers: 1}\n"
    study.write_text(text[: text.index("  backtest:")] + quick + text[text.index("  report:") :])
    run = kedro(project, "run", "--env", "live", "--pipelines", "de_kreise")
    assert run.returncode == 0, run.stderr
    assert agency.requests == ["Aktuell", "Aktuell", "202212", "202212", "202412"]
    kept = project / "data/01_raw/downloads"
    assert [file.read_bytes() for file in sorted((kept / "bundesagentur").iterdir())] == [
        published(month) for month in ("2022-12", "2024-12", "2026-11")
    ]

    result = Output(project / "data/08_reporting/de_kreise")
    first = result.forecasts.query("month == '2026-12'")
    assert first["level"].value_counts().to_dict() == {"kreis": 401, "land": 16, "total": 1}
    np.testing.assert_allclose(first.groupby("level")["count"].sum(), first["count"].iloc[-1])
    force = germany(False)[1].iloc[:, -1]
    for column in ("count", "count_hi_95"):
        rates = first[column.removeprefix("count_").replace("count", "forecast")][:401]
        np.testing.assert_allclose(
            first[column][:401], rates * force[first["id"][:401]].to_numpy() / 100, rtol=0.025
        )
    assert "employment_expectations" in " ".join(result.manifest["attention"])
    assert (result.folder / "report.html").read_text().count("<path data-node=") == 401

    live = Live(FredClient("", pause=0), pace=0)
    assert len(live.issues(agency.url, MONTHLY.parse("2021-05"), Files(kept))) == 3
    assert agency.requests[5:] == ["Aktuell"]


def test_without_a_network_it_says_what_to_fetch_and_where_to_put_it(agency, tmp_path):
    agency.shutdown()
    agency.server_close()
    live = Live(FredClient("", pause=0), pace=0)
    with pytest.raises(
        UserError, match=r"(?s)cannot be reached.*202212-zip.*Aktuell.*into .*bundesagentur"
    ):
        live.issues(agency.url, MONTHLY.parse("2021-05"), Files(tmp_path))
    assert not list(tmp_path.rglob("*.zip"))


def test_keys_of_eight_digits_and_without_their_zero_are_the_same_kreis():
    assert set(map(kreise.kreis_key, ["01001000", "1001000", "1001", "01001"])) == {"01001"}
