"""The models, the covariates and the clusters in plain words."""

from collections.abc import Iterator

import pandas as pd

from konjunktur.evaluation.significance import BASELINES
from konjunktur.forecasts import ENSEMBLE
from konjunktur.methods.diagnostics.structural import TARGET
from konjunktur.report.results import StudyResults
from konjunktur.report.words import Words

# The p-values of a Granger test below which a covariate leads, and may lead.
SIGNIFICANT, SUGGESTIVE = 0.01, 0.05


def family_texts(say: Words) -> dict[str, str]:
    recurrent = say("A neural net that reads the recent values in order, learnt from all {regions}")
    return {
        "naive": say("No change: the last value stays"),
        "seasonal_step": say("The last value, plus the change over the same span a year earlier"),
        "pooled": say(
            "One regression for all {regions}, on their season, their trend and their common "
            "movement"
        ),
        "boosting": say("Decision trees, learnt from all {regions} together"),
        "cycle": say("A small regression that learns how rises and falls go on"),
        "sarima": say("Each {region}'s own trend and season (ARIMA)"),
        "sarima_grid": say(
            "Each {region}'s own trend and season, in the best of a few forms (ARIMA)"
        ),
        "auto_arima": say(
            "Each {region}'s own trend and season, in a form that is searched for (ARIMA)"
        ),
        "var": say("A regression on the recent past of related series (VAR)"),
        "ann": say("A neural net on the recent past of related series"),
        "mlp": say("A neural net on the recent values, learnt from all {regions}"),
        "prophet": say("A curve of trend and season through each {region}'s history"),
        "chronos": say("A large model that was trained on other data"),
    } | dict.fromkeys(["rnn", "lstm", "gru"], recurrent)


def model_text(results: StudyResults, name: str, say: Words) -> str:
    if variant := next((each for each in results.study.variants if each.name == name), None):
        return say(
            "{model}, made to add up by {method}", model=variant.model, method=variant.method
        )
    if (model := results.study.models.get(name)) is None:
        return (
            say("The published forecast")
            if name == ENSEMBLE
            else say("The same models, weighted otherwise")
        )
    text = family_texts(say).get(getattr(model, "family", ""), say("A model of this study's own"))
    if name.startswith(BASELINES):
        return text
    return (
        text
        + {"log": say(", on logarithms"), "level": say(", on the plain values"), "sqrt": ""}[
            model.transform
        ]
    )


def gains_on_simple_rules(results: StudyResults, say: Words) -> Iterator[str]:
    errors = results.ranking[results.fair_measure]
    for name in errors.index.intersection(BASELINES):
        if errors[name] > 0:
            gain = 1 - errors[ENSEMBLE] / errors[name]
            values = {
                "share": say.percent(abs(gain)),
                "rule": name,
                "text": model_text(results, name, say),
            }
            less = say(
                "The forecast missed by {share} less than the simple rule {rule} ({text}).",
                **values,
            )
            more = say(
                "The forecast missed by {share} more than the simple rule {rule} ({text}).",
                **values,
            )
            yield less if gain >= 0 else more


def leads(tests: pd.DataFrame, unit: str, say: Words) -> Iterator[str]:
    """`unit` is that of the lags: a quarter, if any covariate is quarterly."""
    for test in tests[tests["effect"] == TARGET].sort_values("p").itertuples():
        values = {
            "name": say.heading(test.cause),
            "p": say.p_value(test.p),
            "lags": say.counted(test.lags, f"{unit}|{unit}s"),
        }
        if test.p < SIGNIFICANT:
            yield say(
                "{name} leads: its values up to {lags} before help to predict the change (p-value "
                "{p}).",
                **values,
            )
        elif test.p < SUGGESTIVE:
            yield say(
                "{name} may lead by up to {lags}, but the evidence is weak (p-value {p}).", **values
            )
        else:
            yield say("{name} shows no lead within {lags} (p-value {p}).", **values)


def marks(text: str, say: Words) -> str:
    return "; ".join(map(say.note, text.split("; ")))
