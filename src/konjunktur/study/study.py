"""A whole study, checked before any work starts."""

from typing import Any

from pydantic import Field, ValidationError

from konjunktur.errors import UserError
from konjunktur.models.pooled import Pooled
from konjunktur.schema import problems
from konjunktur.study.inputs import Inputs
from konjunktur.study.judgement import Judgement
from konjunktur.study.methods import Methods, Training
from konjunktur.study.running import Compute, Report


class Study(Judgement, Methods, Inputs):
    by_default: bool = False  # Part of a run that names no study.
    report: Report = Field(default_factory=Report)
    compute: Compute = Field(default_factory=Compute)

    @property
    def parent_models(self) -> list[str]:
        """By default the first pooled regression and the first ARIMA among the members."""
        from konjunktur.models.arima.models import ArimaModel  # Its compiler is slow to import.

        if not self.data.has_total:
            return []
        if self.ensemble.parents is not None:
            return self.ensemble.parents
        of_kinds = (
            [name for name in self.members if isinstance(self.models.get(name), kind)]
            for kind in (Pooled, ArimaModel)
        )
        return [names[0] for names in of_kinds if names]

    @property
    def covariates_judge(self) -> Training | None:
        """The model whose errors tell what each covariate gains: a pooled member if possible."""
        takers = [each for each in self.trainings() if getattr(each.model, "covariates", False)]
        takers.sort(
            key=lambda each: (each.name not in self.members, not isinstance(each.model, Pooled))
        )
        return takers[0] if takers and self.covariates else None


def parse_study(name: str, settings: Any) -> Study:
    if not (name.isidentifier() and name.isascii()):
        raise UserError(f"'{name}' cannot name a study: use letters, digits and underscores.")
    try:
        return Study.model_validate(settings)
    except ValidationError as error:
        lines = "\n  ".join(problems(error))
        raise UserError(f"The settings of study '{name}' are wrong:\n  {lines}") from None


def parse_studies(settings: dict[str, Any]) -> dict[str, Study]:
    return {str(name): parse_study(str(name), study) for name, study in settings.items()}
