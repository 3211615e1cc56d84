"""Which settings a user's function takes, and their values as its annotations would have them."""

import inspect
import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.errors import PydanticUserError

from episodic_aif.errors import UserError

# What each function is given besides its settings. `train` gets the job as its first argument, too.
TRAIN, MAKE = ("seed",), ("seed", "folder", "rules")

_Parameter = inspect.Parameter
_BY_KEYWORD = (_Parameter.POSITIONAL_OR_KEYWORD, _Parameter.KEYWORD_ONLY)


def settings_of(function: Callable[..., Any], role: tuple[str, ...]) -> dict[str, inspect.Parameter]:
    """The parameters that params.yaml may set."""
    parameters = list(inspect.signature(function).parameters.values())[role == TRAIN :]
    return {each.name: each for each in parameters if each.kind in _BY_KEYWORD and each.name not in role}


def keywords_for(
    function: Callable[..., Any], role: tuple[str, ...], settings: Mapping[str, Any], **supplied: Any
) -> dict[str, Any]:
    """Those of the settings, and of what the pipeline supplies, that its signature names."""
    parameters = inspect.signature(function).parameters
    keywords = {
        name: value
        for name, value in supplied.items()
        if name in parameters and (value is not None or parameters[name].default is _Parameter.empty)
    }
    if role == MAKE and any(each.kind is _Parameter.VAR_KEYWORD for each in parameters.values()):
        keywords["seed"] = supplied["seed"]
    for name, parameter in settings_of(function, role).items():
        if name in settings and not _is_default(settings[name], parameter):
            keywords[name] = _converted(settings[name], parameter, function)[0]
    return keywords


def checked(function: Callable[..., Any], parameter: inspect.Parameter, value: Any) -> Any:
    """The value as JSON, in the annotation's type: for a float, 2 and 2.0 are one setting."""
    return value if _is_default(value, parameter) else _converted(value, parameter, function)[1]


def is_count(function: Callable[..., Any], parameter: inspect.Parameter) -> bool:
    """Whether it may be a whole number, and is not known to be a real one."""

    def kinds(annotation: Any) -> list[Any]:
        return [annotation, *(kind for each in get_args(annotation) for kind in kinds(each))]

    annotation = _annotation(parameter, function)
    if annotation is Any:
        default = parameter.default
        return type(default) is int or default is None or default is _Parameter.empty
    return int in kinds(annotation) and float not in kinds(annotation)


def plain_default(parameter: inspect.Parameter) -> list[Any]:
    """Its default, if params.yaml could hold that, in a list of one."""
    with suppress(TypeError, ValueError):
        return [json.loads(json.dumps(parameter.default, allow_nan=False))]
    return []


def _is_default(value: Any, parameter: inspect.Parameter) -> bool:
    return repr(plain_default(parameter)) == repr([value])  # as text, since True == 1 == 1.0


def _converted(value: Any, parameter: inspect.Parameter, function: Callable[..., Any]) -> tuple[Any, Any]:
    """For the function, and as JSON."""
    annotation = _annotation(parameter, function)
    if annotation is Any and type(parameter.default) is int and type(value) is float and value.is_integer():
        return int(value), int(value)  # `1e4`, or a study's bound
    try:
        adapter = TypeAdapter[Any](annotation, config=ConfigDict(arbitrary_types_allowed=True))
    except PydanticUserError:  # a model or a dataclass has a configuration of its own
        adapter = TypeAdapter(annotation)
    try:
        converted = adapter.validate_python(value)
    except ValidationError as error:
        cause = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise UserError(f"settings.{parameter.name}: {cause} (it is {value!r})") from None
    if isinstance(value, bool) and not isinstance(converted, bool):
        raise UserError(f"settings.{parameter.name}: Input should be a number (it is {value!r})")
    return converted, converted if type(converted) in (bool, int, float) else value


def _annotation(parameter: inspect.Parameter, function: Callable[..., Any]) -> Any:
    """Each is looked up by itself, since another may name what is imported for type checkers alone."""
    if parameter.annotation is _Parameter.empty:
        return Any
    module = sys.modules.get(getattr(function, "__module__", ""))
    holder = SimpleNamespace(__annotations__={"it": parameter.annotation})
    with suppress(NameError):
        return get_type_hints(holder, vars(module) if module else {}, include_extras=True)["it"]
    return Any
