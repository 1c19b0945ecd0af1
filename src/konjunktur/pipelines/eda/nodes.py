from konjunktur.methods.diagnostics import structural
from konjunktur.methods.diagnostics.eda import explore
from konjunktur.models.base import Tables
from konjunktur.panel import Panel


def describe_series(panel: Panel) -> Tables:
    return explore(panel)


def analyse_structure(panel: Panel) -> Tables:
    return structural.analyse(structural.system_of(panel))
