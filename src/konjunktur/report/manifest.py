"""The record of a run, for programs and for audits."""

import platform
from typing import Any

from konjunktur import __version__
from konjunktur.report.attention import attention
from konjunktur.report.results import StudyResults
from konjunktur.report.since import judgement_lines, last_edition
from konjunktur.report.verdict import averages, reasons, verdict
from konjunktur.runtime.digests import library_version
from konjunktur.runtime.formats import FORMAT_VERSION

LIBRARIES = [
    *("kedro", "numpy", "pandas", "scipy", "numba", "statsmodels", "scikit-learn", "torch"),
    *("prophet", "chronos-forecasting"),
]


def manifest_of(results: StudyResults) -> dict[str, Any]:
    def noted(kind: str) -> list[dict[str, str]]:
        return results.notes[results.notes["kind"] == kind].drop(columns="kind").to_dict("records")

    say = results.english
    versions = {name: library_version(name) for name in LIBRARIES}
    return {
        "format_version": FORMAT_VERSION,
        "study": results.name,
        "title": results.title,
        "frequency": results.calendar,
        "last_month_observed": results.calendar.text(results.panel.last_period),
        "scored_origins": [results.scored_origins[0], results.scored_origins[-1]],
        "headline": results.nodes.loc[results.headline, ["level", "id"]].to_dict(),
        "outlook": [verdict(results, say) + ".", *reasons(results, say), *averages(results, say)],
        "last_edition": last_edition(results, say),
        "judgement": judgement_lines(results, say),
        "attention": attention(results, say),
        "inputs": {name: hashed for raw in results.raw for name, hashed in raw.hashes().items()},
        "settings": results.study.model_dump(mode="json", fallback=repr),
        "packages": {"konjunktur": __version__, "python": platform.python_version()}
        | {name: version for name, version in versions.items() if version},
        "fallbacks": results.fallbacks.to_dict("records"),
        "filled_gaps": noted("filled_gap"),
        "set_aside": noted("set_aside"),
        "jumps": noted("jump") + noted("common_jump"),
        "counted_once": noted("counted_once"),
        "late": noted("late"),
        "left_out": noted("left_out"),
        "behind": noted("behind"),
        "unmatched": noted("unmatched"),
        "stale_covariates": noted("stale_covariate"),
        "unused_covariates": noted("unused_covariate"),
    }
