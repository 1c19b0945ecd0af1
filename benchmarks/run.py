"""Measure this project and its peers, and say which targets are met.

    python benchmarks/run.py [accuracy] [told] [turning] [speed] [scale] [studies]

Without arguments it runs all six parts, which takes about an hour on two cores. The first time,
the peers' forecasts take as long again. They are kept in `benchmarks/.forecasts/`.
"""

import os
import platform
import sys

import accuracy
import pandas as pd
import speed
import told
import turning
from accuracy import OUR_SEARCH, OURS
from measuring import ROOT, empty_folder
from panels import PANELS, simulated_from
from rivals import run_peer

from konjunktur.sources.files import MIRROR_VARIABLE


def check(what: str, value: float, at_most: float | None = None, at_least: float = 0) -> None:
    met = value >= at_least and (at_most is None or value <= at_most)
    limits = [f"at least {at_least:.4g}"] * bool(at_least)
    limits += [] if at_most is None else [f"at most {at_most:.4g}"]
    print(f"{'met   ' if met else 'MISSED'} {what}: {value:.4g} ({', '.join(limits)})", flush=True)


def compare_accuracy() -> None:
    results = {name: accuracy.compare(name) for name in PANELS}
    scores = pd.concat(each[0] for each in results.values())
    errors = scores["mae"].unstack()
    print(errors.round(4).to_string())
    print(scores.filter(regex="coverage|score_80").dropna(how="all").round(3).to_string())
    for window, target in (("kreise, calm", 0.1015), ("kreise", 0.160), ("counties", 0.245)):
        check(f"MAE, {window}", errors[window][OURS], target)
    check("80% interval score, kreise", scores["interval_score_80"][OURS, "kreise"], 0.93)
    calm = scores.loc[OURS, "kreise, calm"]
    check("80% coverage, calm", calm["coverage_80"], 0.85, 0.76)
    check("95% coverage, calm", calm["coverage_95"], 0.98, 0.92)
    miss, brier = accuracy.chances(results["kreise"][1])
    check("p_rise, the largest miss of a fifth", miss, 0.12)
    check("p_rise, Brier score over the base rate's", brier, 1)
    compare_with_peers(scores)


def compare_with_peers(scores: pd.DataFrame) -> None:
    errors = scores["mae"].unstack()
    for window, column in errors.items():
        peers = column[~column.index.str.startswith(OURS)]
        check(f"MAE against the best peer, {window}", column[OURS], peers.min())
    for window in ("kreise, calm", "kreise"):
        search = errors[window][OUR_SEARCH], errors[window]["statsforecast AutoARIMA"]
        check(f"auto-ARIMA's MAE against statsforecast's, {window}", *search)
        score = scores["interval_score_80"][:, window]
        check(
            f"80% interval score against the best peer, {window}",
            score[OURS],
            score.filter(accuracy.PEERS.values()).min(),
        )


def tell_the_national_path() -> None:
    scores = told.scores()
    for window, target in (("calm", 0.098), ("all", 0.115)):
        check(f"MAE, told the national path, {window}", scores[window]["mae"], target)
        check(f"80% coverage, told it, {window}", scores[window]["coverage_80"], 0.85, 0.76)


def follow_turning_points() -> None:
    scores = turning.scores()
    print(scores.filter(regex="mae|coverage|score_80").round(4).to_string())
    print("By quarter:", turning.quarterly_errors().round(4).to_dict())
    for window, level, measure, at_most, at_least in (
        ("cycles", "series", "mae", 0.395, 0),
        ("cycles", "series", "interval_score_80", 1.90, 0),
        ("cycles", "total", "interval_score_80", 1.60, 0),
        ("cycles", "total", "coverage_95", 0.98, 0.92),
        ("after the shock", "series", "mae", 1.05, 0),
        ("after the shock", "series", "interval_score_80", 5.4, 0),
        ("after the shock", "total", "coverage_95", None, 0.9),
        ("calm", "series", "mae", 0.152, 0),
    ):
        check(
            f"{window}, {level}, {measure}", scores[measure][OURS, window, level], at_most, at_least
        )


def compare_speed() -> None:
    kreise, counties = PANELS["kreise"].wide, PANELS["counties"].wide
    print({name: f"{1000 * seconds:.3g} ms" for name, seconds in speed.single_fits().items()})
    twelve, nothing_compiled = counties[:12], {"NUMBA_CACHE_DIR": str(empty_folder("compiled"))}
    print(f"12 series, with compiling: {speed.cold_forecast(twelve, **nothing_compiled)}")
    speed.cold_forecast(twelve)  # What follows finds the code compiled.
    print(f"12 series: {speed.cold_forecast(twelve)}")
    first, second = speed.python_calls(twelve)
    check(f"12 series from Python, seconds (the first call: {first:.1f})", second, 2)
    for wide, target in ((kreise, 1.5), (counties, 1.25)):
        ours, theirs = speed.beside_lightgbm(wide)
        check(
            f"{len(wide)} series ({ours}) over LightGBM ({theirs})",
            ours.seconds / theirs.seconds,
            target,
        )
    for wide in (twelve, kreise, counties):
        print(f"{len(wide)} series, 18 months ahead: {speed.cold_forecast(wide, '--horizon', 18)}")
    costs = speed.reruns(counties)
    print({name: str(cost) for name, cost in costs.items()})
    for name, share in (("a new month", 1 / 6), ("a changed scenario", 1 / 10)):
        check(
            f"counties after {name}, share of cold",
            costs[name].seconds / costs["cold"].seconds,
            share,
        )

    peer = run_peer("statsforecast_auto_arima", kreise, 1)[1]
    cold, results = speed.cold_study("de_kreise")
    check(
        f"AutoARIMA's one origin ({peer}) over de_kreise ({cold})",
        peer.seconds / cold.seconds,
        at_least=6.4,
    )
    print(
        f"Its update: {speed.monthly_update(results)}; reporting: {speed.reporting_stage(results)}"
    )
    print(f"kedro run: {speed.cold_study(None)[0]}")
    print({name: str(cost) for name, cost in speed.quick_commands().items()})


def compare_scale() -> None:
    counties = PANELS["counties"].wide
    once, tenfold = (speed.cold_forecast(wide) for wide in (counties, simulated_from(counties, 10)))
    check(
        f"ten times the counties ({tenfold}) over them ({once})", tenfold.seconds / once.seconds, 11
    )
    check("ten times the counties, GB", tenfold.gigabytes, 4)
    most = speed.cold_forecast(simulated_from(counties, 32)[:100_000])
    check(f"100,000 series ({most}), GB", most.gigabytes, 12)


def run_studies() -> None:
    """Their tables are the sources of docs/results.md and docs/comparison.md."""
    folders = {}
    for name in ("us_spf", "us_inflation", "de_kreise_comparison"):
        cost, folders[name] = speed.cold_study(name)
        print(f"{name}: {cost}, in {folders[name]}")
    spf = pd.read_csv(folders["us_spf"] / "spf_comparison.csv")
    spf = spf.query("model == 'ensemble' and window == '1997-2014'").groupby("months_known")
    for known, target in ((1, 35.0), (2, 31.0)):
        check(f"US unemployment, {known} known, bp", spf["mae_bp"].mean()[known], target)
    inflation = pd.read_csv(folders["us_inflation"] / "leaderboard.csv")
    check("US inflation, MAE", inflation.query("model == 'ensemble'")["mae"].mean(), 0.78)


PARTS = {
    "accuracy": compare_accuracy,
    "told": tell_the_national_path,
    "turning": follow_turning_points,
    "speed": compare_speed,
    "scale": compare_scale,
    "studies": run_studies,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {*PARTS}:
        raise SystemExit(f"Unknown part {unknown}.\n{__doc__}")
    os.environ.setdefault(MIRROR_VARIABLE, str(ROOT.parent / "shared/data"))
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n== {part}", flush=True)
        PARTS[part]()
