"""Every peer beside this project, on four panels."""

from pathlib import Path

import pandas as pd
from measuring import KONJUNKTUR, empty_folder, measure
from panels import PANELS
from rivals import peer_cells, scores_by

from konjunktur.sources.keys import match_keys

PEERS = {
    "statsforecast_sarima": "statsforecast SARIMA",
    "statsforecast_auto_arima": "statsforecast AutoARIMA",
    "statsforecast_auto_ets": "statsforecast AutoETS",
    "statsmodels_sarima": "statsmodels SARIMA",
    "mlforecast_lightgbm": "mlforecast LightGBM",
    "chronos_2": "Chronos-2",
    "autogluon": "AutoGluon",
}
BASELINES = {"naive": "No change", "seasonal_step": "Seasonal step"}
OURS, OUR_SEARCH = "Konjunktur", "Konjunktur auto-ARIMA"
LAST_CALM_ORIGIN = "2019-11"
# Only LightGBM gets through all the counties in minutes. The others get a run of neighbouring
# codes from each half of the country, and everyone is scored on those too.
COUNTY_SAMPLE = [*range(750, 850), *range(2300, 2400)]


def our_cells(folder: Path, name: str, *changes: str) -> pd.DataFrame:
    """The Kreise by their study, and the others by the defaults for a user's file."""
    panel = PANELS[name]
    panel.wide.to_csv(folder / "panel.csv")
    arguments = ["forecast", "panel.csv", "--origins", panel.origins]
    arguments = ["run", "de_kreise"] if name == "kreise" else arguments
    measure(folder, *KONJUNKTUR, *arguments, *changes, "--out", "out")
    cells = pd.read_parquet(folder / "out/backtest.parquet")
    names = BASELINES | {"ensemble": OURS}
    cells = cells[cells["level"].isin(["kreis", "series"]) & cells["model"].isin(names)]
    # The peers are scored on every value, so ours are too, also on those that it sets aside.
    rows = cells["id"].map(match_keys(cells["id"].unique(), panel.wide.index))
    actual = panel.wide.stack().loc[pd.MultiIndex.from_arrays([rows, cells["month"]])]
    cells = cells.assign(actual=actual.to_numpy())
    return cells.assign(model=cells["model"].map(names))


def without_the_indicator(folder: Path) -> pd.DataFrame:
    """The indicator's history is a later vintage, so the Kreise are scored without it too."""
    holidays = "{file: 'calendar:de_summer_holidays', known_ahead: true}"
    cells = our_cells(folder, "kreise", "--set", f"covariates={{summer_holidays: {holidays}}}")
    return cells[cells["model"] == OURS].assign(model=f"{OURS}, without the indicator")


def chances(cells: pd.DataFrame) -> tuple[float, float]:
    """Of `p_rise`: the largest miss of a fifth, and the Brier score over the base rate's."""
    misses = cells["p_rise"] - cells["rose"]
    by_fifth = misses.groupby((5 * cells["p_rise"]).clip(upper=4).astype(int)).mean()
    return by_fifth.abs().max(), (misses**2).mean() / cells["rose"].var(ddof=0)


def our_auto_arima(folder: Path) -> pd.DataFrame:
    """With its defaults, and bare like its peer: on levels and without damping shocks."""
    model = "models={auto_arima: {}, auto_arima_bare: {transform: level, damp_shocks: false}}"
    changes = (
        "--set",
        model,
        "--set",
        "reconcile={}",
        "--set",
        "ensemble={}",
        "--set",
        "covariates={}",
    )
    measure(folder, *KONJUNKTUR, "run", "de_kreise", *changes, "--out", "search")
    cells = pd.read_parquet(folder / "search/backtest.parquet")
    names = {"auto_arima": OUR_SEARCH, "auto_arima_bare": f"{OUR_SEARCH}, bare"}
    cells = cells[(cells["level"] == "kreis") & cells["model"].isin(names)]
    return cells.assign(model=cells["model"].map(names))


def peers_of(name: str) -> list[pd.DataFrame]:
    panel, tables = PANELS[name], []
    for peer, label in PEERS.items():
        if peer != "autogluon" or name == "kreise":
            sampled = name == "counties" and peer != "mlforecast_lightgbm"
            wide = panel.wide.iloc[COUNTY_SAMPLE] if sampled else panel.wide
            tables.append(peer_cells(peer, wide, panel.origins).assign(model=label))
    return tables


def compare(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All measures by forecaster and window, and our cells."""
    folder = empty_folder(name)
    tables = [ours := our_cells(folder, name), *peers_of(name)]
    if name == "kreise":
        tables += [our_auto_arima(folder), without_the_indicator(folder)]
    cells = pd.concat(tables, ignore_index=True)
    windows = {name: cells}
    if name == "kreise":
        windows["kreise, calm"] = cells[cells["origin"] <= LAST_CALM_ORIGIN]
    if name == "counties":
        windows["200 counties"] = cells[cells["id"].isin(PANELS[name].wide.index[COUNTY_SAMPLE])]
    scores = scores_by(
        pd.concat(windows, names=["window"]).reset_index("window"), ["model", "window"]
    )
    complete = scores["cells"] == scores.groupby("window")["cells"].transform("max")
    return scores[complete], ours[ours["model"] == OURS]
