"""The base of every group of settings."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, field_validator

RulesName = Annotated[Literal["current", "2020", "2019"], BeforeValidator(str)]  # 2019 is "2019"


class Settings(BaseModel):
    """Frozen, with unknown keys refused. A field's docstring is its description."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        field = cls.model_fields[str(info.field_name)]
        if value is None and isinstance(field.default, Settings):  # a heading with nothing under it
            return field.default
        if isinstance(value, bool) and {int, float} & {field.annotation, *get_args(field.annotation)}:
            raise ValueError("Input should be a number")  # pydantic would read it as 0 or 1
        return value
