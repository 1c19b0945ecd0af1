"""The table of phrases, and the numbers in them."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from phrasebook import used_phrases
from support import ROOT

import konjunktur
from konjunktur.report.figures import numbers
from konjunktur.report.words import Words, sections

GERMAN = Words(2, "%", language="de")
CASES = ROOT / "tests/cases/series"


def test_the_table_has_each_phrase_of_the_code_and_no_other():
    sentences = sections("de")["sentences"]
    assert set(used_phrases()) == set(sentences)
    for english, german in sentences.items():
        assert set(re.findall(r"\{\w+\}", german)) <= set(re.findall(r"\{\w+\}", english))


@pytest.mark.parametrize(
    "case",
    ["last_zero", "last_typo", "large_behind", "late_child", "partly_reported", "zeros_ahead"],
)
def test_the_notes_of_awkward_data_are_translated(case):
    result = konjunktur.forecast(
        CASES / f"{case}.csv",
        series=CASES / "series.csv",
        models=["naive"],
        origins=1,
        progress=False,
    )
    details = result.notes["detail"].unique()
    assert len(details)
    assert not re.search(r"\b(the|is|of|it)\b", " ".join(map(GERMAN.note, details)))


def test_a_notes_numbers_and_months_are_german_too():
    note = "It ended in 2021-03, when it was 58.0% of North, 45.9% of the total."
    assert GERMAN.note(note).split() == [
        "Die",
        "Reihe",
        "endete",
        "im",
        "März",
        "2021",
        "und",
        "war",
        "damals",
        "58,0",
        "%",
        "von",
        "North,",
        "45,9",
        "%",
        "des",
        "Ganzen.",
    ]


@given(st.integers(-(10**7), 10**7), st.integers(0, 3))
def test_the_page_gets_the_digits_that_the_files_round_to(thousandths, decimals):
    value = thousandths / 1000
    assert numbers([value, np.nan], decimals) == [round(value, decimals), None]


def test_a_bad_horizon_is_not_hidden_in_the_mean():
    """A zigzag of period two is missed by no change at one month, and never at two."""
    months = pd.period_range("2010-01", periods=72, freq="M")
    values = pd.Series(100 + np.random.default_rng(0).normal(0, 0.01, 72), months)
    values.iloc[-12:] += np.arange(1, 13) % 2 * 0.08
    result = konjunktur.forecast(values, horizon=2, models=["naive"], origins=10, progress=False)
    first, second = result.leaderboard.query("model == 'ensemble'")["coverage_80"]
    assert first < 0.7 < second
    assert f"80% intervals held only {first:.0%} (series, 1 month ahead)" in " ".join(
        result.attention
    )
