"""What all typed settings share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from konjunktur.errors import suggestion

Month = Annotated[str, StringConstraints(pattern=r"^\d{4}-(0[1-9]|1[0-2])$")]
Period = Annotated[str, StringConstraints(pattern=r"^\d{4}-(0[1-9]|1[0-2]|Q[1-4])$")]
# Names become folders and catalog keys.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Settings(BaseModel):
    """Immutable settings that refuse a misspelt key by name."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def setting_names(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def refuse_unknown_keys(cls, given: Any) -> Any:
        given = {} if given is None else given
        for key in given if isinstance(given, dict) else ():
            if key not in cls.setting_names():
                hint = suggestion(str(key), cls.setting_names())
                raise ValueError(f"unknown setting '{key}'. {hint}")
        return given


def problems(error: ValidationError) -> list[str]:
    lines = []
    for problem in error.errors():
        place = ".".join(f"entry {at + 1}" if isinstance(at, int) else at for at in problem["loc"])
        text = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            text += f", not {problem['input']!r}"
        lines.append(f"{place}: {text}" if place else text)
    return lines
