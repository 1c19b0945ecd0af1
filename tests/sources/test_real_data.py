"""The public files: read, added up and compared with published figures."""

import geopandas
import numpy as np
import pandas as pd
import pytest
from support import MIRROR, ROOT, needs_real_data

from konjunktur.errors import UserError
from konjunktur.evaluation import spf
from konjunktur.forecasts import Forecasts
from konjunktur.sources.files import Files
from konjunktur.sources.ingestion import ingest, read_map, read_survey
from konjunktur.sources.kreise import official_type
from konjunktur.sources.raw import Raw
from konjunktur.sources.target import read_target
from konjunktur.study import parse_study
from konjunktur.study.files import read_study_file
from konjunktur.study.inputs import Data

pytestmark = needs_real_data


def ingested(name):
    study = parse_study(name, read_study_file(ROOT / f"conf/base/study_{name}.yml")[name])
    panel, _ = ingest(Raw.of_panel(study, Files()), study.data, study.covariates)
    return study, panel, Raw.of_references(study, Files())


def sample(name, **options):
    data = Data(file=f"download:{name}", **options)
    return read_target(Raw.gather([data], [], Files()), data)


def test_the_kreise_add_up_to_the_official_rates():
    study, panel, references = ingested("de_kreise")
    nodes = panel.hierarchy.nodes
    assert nodes["level"].value_counts().to_dict() == {"kreis": 401, "land": 16, "total": 1}
    assert panel.series["weight"].sum() == pytest.approx(45.6e6, rel=0.005)
    assert read_map(references, panel, study.map, study.data)["notes"].empty
    names = nodes["name"].str.replace("ü", "ue").str.removeprefix("Freistaat ")
    ours = pd.DataFrame(panel.actuals, names, panel.periods)[401:]

    laender = sample("samples/laender_official_rates.csv").values
    gaps = (ours - laender).dropna(how="all").dropna(axis=1)
    assert gaps.shape == (16, 96)
    assert gaps.abs().max(axis=None) < 0.35
    column = "Arbeitslosenquote aller zivilen Erwerbspersonen"
    germany = sample("samples/germany_official_rates.csv", value_column=column).values
    gaps = (ours.loc["Germany"] - germany.loc["Insgesamt"]).dropna()
    assert len(gaps) > 110
    assert gaps.abs().max() < 0.25


def test_both_published_rows_of_the_spf_are_reproduced():
    study, panel, references = ingested("us_spf")
    unused = Forecasts(
        panel.hierarchy.labels, panel.periods, panel.calendar, np.zeros((1, len(panel.periods), 14))
    )
    survey = read_survey(references, study.spf)
    table = spf.compare_spf(panel, survey, study.spf, {}, {"zero": unused})
    rows = table[table["window"] == "1997-2014"].set_index("model")["mae_bp"].round(1)
    assert list(rows["spf"]) == [11.0, 23.4, 36.0, 51.5, 64.5]
    assert list(rows["spf_first_release"]) == [10.1, 23.1, 35.7, 50.3, 63.0]


def test_the_samples():
    with pytest.raises(UserError, match="annual"):
        sample("samples/regionalstatistik_annual.csv")
    with pytest.raises(UserError, match=r"(?s)s_adj.*unit.*--where"):
        sample("samples/eurostat_sdmx.csv")
    eurostat = sample("samples/eurostat_sdmx.csv", where={"s_adj": "Unadj", "unit": "Percent"})
    assert eurostat.values.loc["Austria"].iloc[0] == 5.5
    assert [note.id for note in eurostat.notes if note.kind == "left_out"] == ["United Kingdom"]
    counties = sample("us/county_rates.csv")
    assert counties.values.shape == (3135, 126)
    assert "Abbeville County, SC" in set(counties.panel.series["name"])
    assert sample("samples/fred_daily_DGS10.csv").values.iloc[0, 0] == pytest.approx(
        4.08, abs=0.005
    )


def test_the_kreises_official_types_are_those_of_the_federal_map():
    shapes = geopandas.read_file(MIRROR / "de/vg2500_krs.shp", ignore_geometry=True)
    assert list(shapes["ARS"].map(official_type)) == list(shapes["BEZ"])
