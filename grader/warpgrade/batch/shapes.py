"""Holds what was read from a JSON file to the type that it should have."""

import functools
import typing
from typing import Any, Literal


@functools.cache
def _fields(shape: Any) -> dict[str, Any]:
    return typing.get_type_hints(shape)


def fits(value: Any, shape: Any, depth: int) -> bool:
    """Looks into `depth` levels of typed dictionaries."""
    origin, parts = typing.get_origin(shape), typing.get_args(shape)
    if typing.is_typeddict(shape):
        if not isinstance(value, dict) or depth == 0:
            return isinstance(value, dict)
        present = ((value[key], part) for key, part in _fields(shape).items() if key in value)
        return shape.__required_keys__ <= value.keys() and all(fits(*each, depth - 1) for each in present)
    if origin is list:
        return isinstance(value, list) and all(fits(item, parts[0], depth) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(fits(item, parts[1], depth) for item in value.values())
    if origin is Literal:
        return value in parts
    if origin:
        return any(fits(value, part, depth) for part in parts)
    return (
        isinstance(value, int | float) and abs(value) < 1e18 if shape is float else isinstance(value, shape)
    )
