"""The settings of the methods: the models, and the stages around them."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, SerializeAsAny, ValidationError, field_validator, model_validator

from konjunktur.errors import suggestion
from konjunktur.forecasts import ENSEMBLE
from konjunktur.models import family_of
from konjunktur.models.base import Model
from konjunktur.models.baselines import Naive
from konjunktur.schema import Name, Period, Settings, problems

LONGEST_HORIZON = 60
Reconciler = Literal["BU", "AHP", "PHA", "FP", "OLS", "WLSS", "WLSV", "MinT"]
Scheme = Literal["threshold", "max_entropy", "least_squares", "inverse_mse", "equal"]


class Backtest(Settings):
    """Which origins are forecast, and which of them are scored."""

    start: Period | None = None
    every: int = Field(default=1, ge=1)  # months
    origins: int | None = Field(default=None, ge=1)
    score_from: Period | None = None
    score_until: Period | None = None
    # Also score the latest origins, some of whose outcomes are still to come.
    unfinished: bool = False


class Clustering(Settings):
    method: Literal["column", "pca", "tsne", "kmodes", "kprototypes", "comovement"] = "pca"
    column: str | None = None
    k: Annotated[int, Field(ge=1)] | Literal["auto"] = "auto"

    @model_validator(mode="after")
    def has_column(self) -> Self:
        if (self.method == "column") != (self.column is not None):
            raise ValueError("'method: column' and 'column' go together")
        return self


class Reconciliation(Settings):
    methods: list[Reconciler] = Field(default=["BU", "MinT"], min_length=1)
    # Each is the middle level of a further hierarchy, beside the study's own.
    clusterings: list[Name] = Field(default_factory=list)


class Ensemble(Settings):
    members: list[str] | None = Field(default=None, min_length=1)
    parents: list[str] | None = None  # the models that also forecast the parents directly
    compare: list[Scheme] = Field(default_factory=list)
    threshold: float = Field(default=0.75, ge=0, le=1)
    entropy_window: int = Field(default=24, ge=8)


class Variant(NamedTuple):
    """One base model under one reconciler, on the study's hierarchy or a clustering's."""

    model: str
    method: Reconciler
    clustering: str | None

    @property
    def name(self) -> str:
        return "_".join(filter(None, self))


class Training(NamedTuple):
    """One base model, and what is asked of it."""

    name: str
    model: Model
    reconciliation: Reconciliation | None
    label: str  # for its progress bar

    @property
    def variants(self) -> list[Variant]:
        if not (settings := self.reconciliation):
            return []
        trees = [None, *settings.clusterings]
        return [Variant(self.name, method, tree) for tree in trees for method in settings.methods]

    @property
    def clusterings(self) -> list[str]:
        names = [self.model.clustering, *(variant.clustering for variant in self.variants)]
        return list(dict.fromkeys(filter(None, names)))


class Entry(NamedTuple):
    """A line of the leaderboard: a model's kind, how its parents came about, and its groups."""

    model: str
    kind: Literal["base", "reconciled", "ensemble"]
    reconciler: str
    clustering: str


class Methods(Settings):
    """How a panel is forecast. Nothing here knows a file."""

    models: dict[Name, SerializeAsAny[Model]] = Field(min_length=1)
    horizon: int = Field(default=3, ge=1, le=LONGEST_HORIZON)
    backtest: Backtest = Field(default_factory=Backtest)
    clusterings: dict[Name, Clustering] = Field(default_factory=dict)
    reconcile: dict[Name, Reconciliation] = Field(default_factory=dict)
    ensemble: Ensemble = Field(default_factory=Ensemble)

    @field_validator("models", mode="before")
    @classmethod
    def give_each_model_its_family(cls, models: Any) -> Any:
        if not isinstance(models, dict):
            return models
        built = {}
        for name, settings in models.items():
            try:
                is_built = isinstance(settings, Model)
                built[name] = (
                    settings if is_built else family_of(str(name)).model_validate(settings)
                )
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
            ("model for the parents", self.ensemble.parents or [], list(self.models)),
            ("ensemble member", self.members, [*self.models, *reconciled]),
        ):
            for name in used:
                if name not in known:
                    raise ValueError(f"unknown {kind} '{name}'. {suggestion(name, known)}")
        for entry in self.entries:
            if entry.kind != "base" and entry.model in self.models:
                raise ValueError(f"'{entry.model}' names both a model and a forecast made from it")
        return self

    def check_models(self) -> None:
        for model in self.models.values():
            model.check()

    def trainings(self, prefix: str = "") -> list[Training]:
        return [
            Training(name, model, self.reconcile.get(name), prefix + name)
            for name, model in self.models.items()
        ]

    @property
    def variants(self) -> list[Variant]:
        return [variant for training in self.trainings() for variant in training.variants]

    @property
    def members(self) -> list[str]:
        """The ensemble's members: by default all models but the baselines."""
        learners = [name for name, model in self.models.items() if not isinstance(model, Naive)]
        return self.ensemble.members or learners or list(self.models)

    @property
    def entries(self) -> list[Entry]:
        """Everything that is scored. A model that is to be reconciled forecasts the parents too."""
        ensembles = dict.fromkeys([ENSEMBLE, *map(ensemble_name, self.ensemble.compare)])
        return [
            *(
                Entry(name, "base", "" if name in self.reconcile else "BU", model.clustering or "")
                for name, model in self.models.items()
            ),
            *(Entry(v.name, "reconciled", v.method, v.clustering or "") for v in self.variants),
            *(Entry(name, "ensemble", "BU", "") for name in ensembles),
        ]


def ensemble_name(scheme: Scheme) -> str:
    return f"{ENSEMBLE}_{scheme}"
