"""Germany's Kreise: their names, Länder, labour force and structural features."""

import io
from collections.abc import Mapping

import pandas as pd

from konjunktur.calendar import MONTHLY, month_number
from konjunktur.notes import Note
from konjunktur.sources.changes import Change

INDEX = "download:de/index.csv"
LABOUR_MARKET = "download:de/arbeitsmarktentwicklung.csv"
FEATURES = "download:de/df_final_stationary.csv"
GROUPS = "download:de/categorical_groups.csv"
FILES = [INDEX, LABOUR_MARKET, FEATURES, GROUPS]
CATEGORICAL_FEATURES = 15
CHANGES = [
    Change(MONTHLY.parse("2021-07"), "16056", "16063"),  # Eisenach joins the Wartburgkreis.
    Change(MONTHLY.parse("2023-01"), "16064", "16061"),  # Unstrut-Hainich-Kreis and Eichsfeld
    # Hanau leaves the Main-Kinzig-Kreis, with about this share of its people.
    Change(MONTHLY.parse("2026-01"), "06435", "06415", 0.23),
]
NEW_NAMES = {"06415": "Hanau"}
# Within a Land, the last two digits of a city's key lie below this. Elsewhere it is 20.
FIRST_RURAL_NUMBER = {"05": 30, "07": 30, "09": 70, "12": 60, "16": 60}
# The labour force holds from May to April.
REBASED_IN = 5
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


def kreis_key(key: str) -> str:
    """Keys may have lost their leading zero, or have a municipality's three more."""
    if not key.isdecimal() or len(key) < 4:
        return key
    return key.zfill(8)[:5] if len(key) in (7, 8) and key.endswith("000") else key.zfill(5)


def official_type(key: str) -> str:
    """A city and the Kreis around it often share a name."""
    land, number = key[:2], int(key[3:])
    if land == "08":
        return "Stadtkreis" if number % 10 <= 2 else "Landkreis"
    if number < FIRST_RURAL_NUMBER.get(land, 20):
        return "Kreisfreie Stadt"
    return "Kreis" if land in ("01", "05") else "Landkreis"


def pinned_market(files: Mapping[str, bytes]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The counts and the rates, as Kreis x month."""
    market = by_kreis(files[LABOUR_MARKET])
    counts, rates = (
        market.filter(regex=rf"^kr_{measure}_\d{{6}}$").rename(
            columns=lambda title: month_number(int(title[-6:-2]), int(title[-2:]))
        )
        for measure in ("al", "alq")
    )
    return counts, rates


def kreis_table(files: Mapping[str, bytes]) -> pd.DataFrame:
    """The pinned register, by id."""
    index, features, groups = (by_kreis(files[name]) for name in (INDEX, FEATURES, GROUPS))
    counts, rates = pinned_market(files)
    table = pd.DataFrame(
        {
            "name": index["kreis"],
            "weight": 100 * counts.sum(axis=1) / rates.sum(axis=1),
            "land": index["ags2"].astype(str).str.zfill(2),
            "land_name": index["bundesland"],
        }
    )
    return table.join(structural_features(features, groups)).rename_axis("id").copy()


def with_new_kreise(
    table: pd.DataFrame, ids: pd.Index, names: Mapping[str, str]
) -> tuple[pd.DataFrame, list[Note]]:
    """A Kreis that the register lacks joins its Land by its key. It has no features or weight."""
    laender = table.groupby("land")["land_name"].first()
    new = ids[ids.str.fullmatch(r"\d{5}") & ids.str[:2].isin(laender.index)].difference(table.index)
    # A key that ends in 000 is a Land's, unless that Land is one Kreis and so in the register.
    new = new[~new.str.endswith("000")]
    rows = pd.DataFrame(
        {"name": [(NEW_NAMES | dict(names)).get(key, key) for key in new], "land": new.str[:2]}, new
    )
    rows["land_name"] = rows["land"].map(laender)
    notes = [Note("new_series", key, f"It is new, and joins {laender[key[:2]]}.") for key in new]
    return (pd.concat([table, rows]).rename_axis("id") if len(new) else table), notes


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
    categories = categories.replace("urban urban district", "urban municipality (large city)")
    # Most counts only say how large a Kreis is, until they are taken per head.
    population = numbers["2019_population"]
    counts = numbers.loc[:, numbers.corrwith(population) > 0.7].drop(columns=population.name)
    per_head = counts.div(population, axis=0).add_suffix("_per_head")
    return pd.concat([numbers.drop(columns=counts.columns), per_head, categories], axis=1)
