"""What a forecaster knows and the models do not: judgement, and scenarios beside it."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    StrictInt,
    field_validator,
    model_validator,
)

from konjunktur.schema import Settings
from konjunktur.study.inputs import Source

# Beside the scenarios' names: the forecast without judgement, and the published one.
MODEL, JUDGEMENT = "model", "judgement"


def span_text(given: Any) -> str:
    """As 2027, 2027-Q1 or 2027-03. YAML makes a date of 2027-03-01, and pandas writes 2027Q1."""
    text = re.sub(r"^(q\d)\W*(\d{4})$", r"\2\1", str(given).strip().lower())
    if found := re.fullmatch(
        r"(\d{4})(?:\W*q([1-4])|-(0?[1-9]|1[0-2])(?:-\d\d(?: 00:00:00)?)?)?", text
    ):
        year, quarter, month = found.groups()
        return year + (f"-Q{quarter}" if quarter else f"-{int(month):02d}" if month else "")
    raise ValueError(f"'{given}' is no period. Write 2027-03, 2027-Q1 or 2027")


Span = Annotated[str, BeforeValidator(span_text)]
FORMS = (
    "give 'period' with 'value' or 'count'; or 'from' with 'add' or 'add_count', and perhaps "
    "'half_life'; or a 'file' with a path"
)


class Assumption(Settings):
    """A pin of a period's average or of a whole path, or an event from a period on."""

    model_config = ConfigDict(serialize_by_alias=True)

    id: StrictInt | str
    level: str | None = None
    period: Span | None = None
    value: FiniteFloat | None = None
    count: FiniteFloat | None = None
    path: Source | None = None
    start: Span | None = Field(default=None, alias="from")
    add: FiniteFloat | None = None
    add_count: FiniteFloat | None = None
    half_life: float | None = Field(default=None, gt=0)  # months; without one the event lasts
    reason: str | None = None

    @classmethod
    def setting_names(cls) -> list[str]:
        return [*super().setting_names(), *Source.model_fields]

    @model_validator(mode="before")
    @classmethod
    def gather_the_path(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        reading = {key: given[key] for key in Source.model_fields if key in given}
        rest = {key: value for key, value in given.items() if key not in reading}
        return rest | {"path": reading} if reading else given

    @model_validator(mode="after")
    def has_one_form(self) -> Self:
        given = {key for key, value in self if value is not None} - {"id", "level", "reason"}
        pins = [{"period", "value"}, {"period", "count"}, {"path"}]
        if given not in pins and given - {"half_life"} not in (
            {"start", "add"},
            {"start", "add_count"},
        ):
            raise ValueError(FORMS)
        return self


class Judgement(Settings):
    judgement: list[Assumption] = Field(default_factory=list)
    scenarios: dict[str, Annotated[list[Assumption], Field(min_length=1)]] = Field(
        default_factory=dict
    )

    @field_validator("judgement", "scenarios", mode="before")
    @classmethod
    def may_be_left_empty(cls, given: Any, info: Any) -> Any:
        """As it is in YAML once its last entry has been deleted."""
        return (
            cls.model_fields[info.field_name].get_default(call_default_factory=True)
            if given is None
            else given
        )

    @field_validator("scenarios")
    @classmethod
    def names_are_free(cls, scenarios: dict[str, Any]) -> dict[str, Any]:
        for name in scenarios.keys() & {MODEL, JUDGEMENT, ""}:
            raise ValueError(f"'{name}' cannot name a scenario of yours")
        return scenarios

    @property
    def assumptions(self) -> dict[str, list[Assumption]]:
        return {JUDGEMENT: self.judgement} | self.scenarios

    @property
    def path_sources(self) -> list[Source]:
        return [each.path for entries in self.assumptions.values() for each in entries if each.path]
