"""Germany's Kreise: their names, Länder, labour force and structural features."""

import io
from collections.abc import Collection, Mapping

import pandas as pd

from konjunktur.sources.series_table import SeriesTable

INDEX = "download:de/index.csv"
LABOUR_MARKET = "download:de/arbeitsmarktentwicklung.csv"
FEATURES = "download:de/df_final_stationary.csv"
GROUPS = "download:de/categorical_groups.csv"
FILES = [INDEX, LABOUR_MARKET, FEATURES, GROUPS]
CATEGORICAL_FEATURES = 15
# Eisenach joined the Wartburgkreis in July 2021.
MERGED_INTO = {"16056": "16063"}
# The features' coded columns, for which the groups' file has words.
READABLE_AS = {
    "growing_/_shrinking_circles": "grow_shrink_cities",
    "urban_/_rural": "urban_rural",
}
# The features' names reach the report, where they say what marks a cluster.
SPELLING = {
    "calss": "class",
    "commertial": "commercial",
    "_dept_": "_debt_",
    "patiants": "patients",
}
SPELLING |= {"restraunts": "restaurants", "forrest": "forest", "cemetry": "cemetery"}


def kreis_table(files: Mapping[str, bytes], merged_into: Mapping[str, str]) -> SeriesTable:
    """A merged Kreis hands its weight on."""
    index, market, features, groups = (by_kreis(files[name]) for name in FILES)
    unemployed = market.filter(regex=r"^kr_al_\d{6}$").sum(axis=1)
    rates = market.filter(regex=r"^kr_alq_\d{6}$").sum(axis=1)
    weight = 100 * unemployed / rates
    for gone, successor in merged_into.items():
        weight[successor] += weight[gone]
    table = pd.DataFrame(
        {
            "name": index["kreis"],
            "weight": weight,
            "land": index["ags2"].astype(str).str.zfill(2),
            "land_name": index["bundesland"],
        }
    )
    table = table.join(structural_features(features, groups)).copy()
    return SeriesTable(table.rename_axis("id").reset_index(), ["land"])


def merged(current: Collection[str]) -> dict[str, str]:
    return {gone: successor for gone, successor in MERGED_INTO.items() if gone not in current}


def by_kreis(content: bytes) -> pd.DataFrame:
    table = pd.read_csv(io.BytesIO(content), dtype={"ags5": str})
    return table.set_index(table["ags5"].str.zfill(5)).drop(columns="ags5")


def structural_features(features: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    # `cluster` is another team's result, not a feature.
    features = features.drop(columns=["cluster", "kreis", "ags2"]).rename(columns=READABLE_AS)
    features.columns = features.columns.to_series().replace(SPELLING, regex=True).to_list()
    numbers = features.iloc[:, :-CATEGORICAL_FEATURES].astype(float)
    categories = features.iloc[:, -CATEGORICAL_FEATURES:].astype("str")
    categories = categories.assign(**groups.filter(categories.columns).astype("str"))
    # Most counts only say how large a Kreis is, until they are taken per head.
    population = numbers["2019_population"]
    counts = numbers.loc[:, numbers.corrwith(population) > 0.7].drop(columns=population.name)
    per_head = counts.div(population, axis=0).add_suffix("_per_head")
    return pd.concat([numbers.drop(columns=counts.columns), per_head, categories], axis=1)
