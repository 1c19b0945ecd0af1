"""A whole study, checked before any work starts."""

from typing import Any, NamedTuple, Self

from pydantic import Field, SerializeAsAny, ValidationError, field_validator, model_validator

from konjunktur.errors import UserError, suggestion
from konjunktur.models import family_of
from konjunktur.models.base import Model
from konjunktur.models.baselines import Naive
from konjunktur.schema import Name, Settings
from konjunktur.study.inputs import Covariate, Data, Map, OutsideForecast, Survey
from konjunktur.study.methods import (
    Backtest,
    Clustering,
    Compute,
    Ensemble,
    Reconciler,
    Reconciliation,
    Report,
)

LONGEST_HORIZON = 60


class Variant(NamedTuple):
    """One base model under one reconciler, on the study's hierarchy or a clustering's."""

    model: str
    method: Reconciler
    clustering: str | None

    @property
    def name(self) -> str:
        return "_".join(filter(None, self))


def variants_of(model: str, settings: Reconciliation) -> list[Variant]:
    trees = [None, *settings.clusterings]
    return [Variant(model, method, tree) for tree in trees for method in settings.methods]


class Study(Settings):
    data: Data
    models: dict[Name, SerializeAsAny[Model]] = Field(min_length=1)
    horizon: int = Field(default=3, ge=1, le=LONGEST_HORIZON)
    by_default: bool = False  # Part of a run that names no study.
    covariates: dict[Name, Covariate] = Field(default_factory=dict)
    outside: dict[Name, OutsideForecast] = Field(default_factory=dict)
    spf: Survey | None = None
    map: Map | None = None
    backtest: Backtest = Field(default_factory=Backtest)
    clusterings: dict[Name, Clustering] = Field(default_factory=dict)
    reconcile: dict[Name, Reconciliation] = Field(default_factory=dict)
    ensemble: Ensemble = Field(default_factory=Ensemble)
    report: Report = Field(default_factory=Report)
    compute: Compute = Field(default_factory=Compute)

    @field_validator("models", mode="before")
    @classmethod
    def give_each_model_its_family(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        built = {}
        for name, settings in models.items():
            try:
                built[name] = family_of(str(name)).model_validate(settings)
            except ValidationError as error:
                raise ValueError(f"{name}: {'; '.join(problems(error))}") from None
        return built

    @model_validator(mode="after")
    def names_are_known(self) -> Self:
        clusterings = [model.clustering for model in self.models.values() if model.clustering]
        clusterings += [name for each in self.reconcile.values() for name in each.clusterings]
        reconciled = [variant.name for variant in self.variants]
        for kind, used, known in (
            ("clustering", clusterings, list(self.clusterings)),
            ("model to reconcile", list(self.reconcile), list(self.models)),
            ("ensemble member", self.members, [*self.models, *reconciled]),
        ):
            for name in used:
                if name not in known:
                    raise ValueError(f"unknown {kind} '{name}'. {suggestion(name, known)}")
        for name in set(reconciled) & set(self.models):
            raise ValueError(f"'{name}' names both a model and a reconciled forecast")
        return self

    @property
    def variants(self) -> list[Variant]:
        return [v for name, each in self.reconcile.items() for v in variants_of(name, each)]

    @property
    def members(self) -> list[str]:
        """The ensemble's members: by default all models but the baselines."""
        learners = [name for name, model in self.models.items() if not isinstance(model, Naive)]
        return self.ensemble.members or learners or list(self.models)


def problems(error: ValidationError) -> list[str]:
    lines = []
    for problem in error.errors():
        place = ".".join(str(part) for part in problem["loc"])
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            text += f", not {problem['input']!r}"
        lines.append(f"{place}: {text}" if place else text)
    return lines


def parse_study(name: str, settings: Any) -> Study:
    if not (name.isidentifier() and name.isascii()):
        raise UserError(f"'{name}' cannot name a study: use letters, digits and underscores.")
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        lines = "\n  ".join(problems(error))
        raise UserError(f"The settings of study '{name}' are wrong:\n  {lines}") from None
