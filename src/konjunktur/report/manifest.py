"""The record of a run, for programs and for audits."""

import platform
from typing import Any

from konjunktur import __version__
from konjunktur.months import month_text
from konjunktur.report.attention import attention
from konjunktur.report.results import Results
from konjunktur.runtime.cache import library_version

FORMAT_VERSION = 1
LIBRARIES = [
    *("kedro", "numpy", "pandas", "scipy", "numba", "statsmodels", "scikit-learn", "torch"),
    *("prophet", "chronos-forecasting"),
]


def manifest_of(results: Results) -> dict[str, Any]:
    def noted(kind: str) -> list[dict[str, str]]:
        return results.notes[results.notes["kind"] == kind].drop(columns="kind").to_dict("records")

    versions = {name: library_version(name) for name in LIBRARIES}
    return {
        "format_version": FORMAT_VERSION,
        "study": results.name,
        "title": results.title,
        "last_month_observed": month_text(results.panel.last_month),
        "scored_origins": [results.scored_origins[0], results.scored_origins[-1]],
        "headline": results.nodes.loc[results.headline, ["level", "id"]].to_dict(),
        "attention": attention(results),
        "inputs": results.inputs,
        "settings": results.study.model_dump(mode="json"),
        "packages": {"konjunktur": __version__, "python": platform.python_version()}
        | {name: version for name, version in versions.items() if version},
        "fallbacks": results.fallbacks.to_dict("records"),
        "filled_gaps": noted("filled_gap"),
        "left_out": noted("left_out"),
        "behind": noted("behind"),
        "unmatched": noted("unmatched"),
        "stale_covariates": noted("stale_covariate"),
    }
