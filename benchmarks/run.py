"""Measure this project and its peers, and say which targets are met.

    python benchmarks/run.py [accuracy] [told] [turning] [speed] [scale] [studies]

Without arguments it runs all six parts, which takes about an hour on two cores. The part
`alone` is `accuracy` without the peers, and takes minutes.
"""

import os
import platform
import sys
from functools import partial

import accuracy
import pandas as pd
import speed
import told
import turning
from accuracy import OUR_SEARCH, OURS
from measuring import ROOT, empty_folder
from panels import PANELS

from konjunktur.sources.files import MIRROR_VARIABLE

MINUTE = 60


def check(what: str, value: float, at_most: float | None = None, at_least: float = 0) -> None:
    met = value >= at_least and (at_most is None or value <= at_most)
    limits = [f"at least {at_least:.4g}"] * bool(at_least)
    limits += [] if at_most is None else [f"at most {at_most:.4g}"]
    print(f"{'met   ' if met else 'MISSED'} {what}: {value:.4g} ({', '.join(limits)})", flush=True)


def compare_accuracy(with_peers: bool = True) -> None:
    results = {name: accuracy.compare(name, with_peers) for name in PANELS}
    scores = pd.concat(each[0] for each in results.values()).set_index(["model", "window"])
    errors = scores["mae"].unstack()
    print(errors.round(4).to_string())
    print(scores.filter(regex="coverage|score_80").dropna(how="all").round(3).to_string())
    print(pd.DataFrame({name: each[1] for name, each in results.items()}).map(str).to_string())
    for window, target in (("kreise, calm", 0.1015), ("kreise", 0.160), ("counties", 0.245)):
        check(f"MAE, {window}", errors[window][OURS], target)
    check("80% interval score, kreise", scores["interval_score_80"][OURS, "kreise"], 0.93)
    calm = scores.loc[OURS, "kreise, calm"]
    check("80% coverage, calm", calm["coverage_80"], 0.85, 0.76)
    check("95% coverage, calm", calm["coverage_95"], 0.98, 0.92)
    miss, brier = accuracy.chances(results["kreise"][2])
    check("p_rise, the largest miss of a fifth", miss, 0.12)
    check("p_rise, Brier score over the base rate's", brier, 1)
    if with_peers:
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
        check(f"80% interval score against Chronos-2, {window}", score[OURS], score["Chronos-2"])


def tell_the_national_path() -> None:
    scores = told.scores()
    for window, target in (("calm", 0.098), ("all", 0.115)):
        check(f"MAE, told the national path, {window}", scores[window]["mae"], target)
        check(f"80% coverage, told it, {window}", scores[window]["coverage_80"], 0.85, 0.76)


def follow_turning_points() -> None:
    scores = turning.scores()
    print(scores.filter(regex="mae|coverage|score_80").round(4).to_string())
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
        check(f"{window}, {level}, {measure}", scores[measure][window, level], at_most, at_least)


def compare_speed() -> None:
    fits = speed.single_fits()
    print({name: f"{1000 * seconds:.3g} ms" for name, seconds in fits.items()})
    for theirs, ours in (("SARIMA", "SARIMA"), ("AutoARIMA", "auto-ARIMA")):
        ratio = fits[f"statsforecast {theirs}"] / fits[f"Konjunktur {ours}"]
        check(f"{ours}, times as fast as statsforecast", ratio, at_least=40)
    wide = PANELS["kreise"].wide
    _, peer = accuracy.run_peer(empty_folder("one_origin"), "statsforecast_auto_arima", wide, 1)
    cold, results = speed.cold_study("de_kreise")
    update, reporting = speed.monthly_update(results), speed.reporting_stage(results)
    print(f"AutoARIMA, one origin: {peer}; de_kreise cold: {cold}; its update: {update}")
    check("de_kreise cold, share of AutoARIMA's one origin", cold.seconds / peer.seconds, 0.5)
    check("de_kreise cold, GB", cold.gigabytes, 2)
    check("monthly update, times as fast as cold", cold.seconds / update.seconds, at_least=5)
    check("de_kreise.reporting alone, seconds", reporting.seconds, 15)
    check("kedro run, seconds", speed.cold_study(None)[0].seconds, 2 * MINUTE)
    commands = speed.quick_commands()
    check("--help, seconds", commands["help"].seconds, 0.5)
    check("refusing 100,001 series, seconds", commands["refusal"].seconds, 5)


def compare_scale() -> None:
    found = speed.at_scale()
    for name, (cost, megabytes) in found.items():
        print(f"{name}: {cost}, report {megabytes:.1f} MB")
    _, counties, tenfold = (cost for cost, _ in found.values())
    check("counties, seconds", counties.seconds, 6 * MINUTE)
    check("counties, GB", counties.gigabytes, 4)
    check("ten times the series, times as long", tenfold.seconds / counties.seconds, 12)
    check("ten times the series, times the memory", tenfold.gigabytes / counties.gigabytes, 12)


def run_studies() -> None:
    folders = {}
    for name, minutes in (("us_spf", 5), ("us_inflation", 5), ("de_kreise_comparison", 20)):
        cost, folders[name] = speed.cold_study(name)
        check(f"{name}, seconds", cost.seconds, minutes * MINUTE)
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
    if unknown := set(sys.argv[1:]) - {*PARTS, "alone"}:
        raise SystemExit(f"Unknown part {unknown}.\n{__doc__}")
    os.environ.setdefault(MIRROR_VARIABLE, str(ROOT.parent / "shared/data"))
    os.environ["KEDRO_DISABLE_TELEMETRY"] = "1"
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n== {part}", flush=True)
        PARTS.get(part, partial(compare_accuracy, with_peers=False))()
