"""Typed fields that are checked as they are given, for the data that a shell pull reads.

Importing pydantic takes longer than all the rest of a pull. Elsewhere, use pydantic: this has the
names of its methods, but knows only the types that JSON has.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Container, Iterator, Mapping
from copy import copy
from functools import cache, partial, reduce
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from lazy_llm.values import dataclass_transform

S = TypeVar("S", bound="Shape")
Check = Callable[[Any], Any]  # gives the value to keep, or raises ValueError

REQUIRED = object()
NOUNS = {str: "a string", int: "a whole number", float: "a number", bool: "true or false"}


class Misshapen(ValueError):
    """`place` is the way to the value, as in ".agents.mine.cmd[1]"."""

    def __init__(self, place: str, error: ValueError) -> None:
        inner = error if isinstance(error, Misshapen) else None
        self.place: str = place + (inner.place if inner else "")
        self.rule: str = inner.rule if inner else str(error)
        super().__init__(f"{self.place[1:]}: {self.rule}")


def _at(key: str | int, check: Check, value: object) -> Any:
    try:
        return check(value)
    except ValueError as error:
        raise Misshapen(f"[{key + 1}]" if isinstance(key, int) else f".{key}", error) from None


def _plain(kind: type, value: Any) -> Any:
    if type(value) is kind:
        return value
    if kind is float and type(value) is int:
        return float(value)
    raise ValueError(f"must be {NOUNS[kind]}")


def _choice(choices: tuple[str, ...], value: object) -> object:
    if value not in choices:
        raise ValueError(f"choose from {', '.join(choices)}")
    return value


def _list(check: Check, value: object) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError("must be a list")
    return [_at(at, check, item) for at, item in enumerate(value)]


def _table(value: object) -> Mapping[str, Any]:
    if not (isinstance(value, Mapping) and all(isinstance(key, str) for key in value)):
        raise ValueError("must be a table")
    return value


def _check(hint: Any) -> Check:
    """A union is of one type and None. What Annotated adds are further checks."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        checks = [_check(arguments[0]), *arguments[1:]]
        return lambda value: reduce(lambda checked, check: check(checked), checks, value)
    if origin in (Union, UnionType):
        (present,) = (_check(one) for one in arguments if one is not NoneType)
        return lambda value: None if value is None else present(value)
    if origin is Literal:
        return partial(_choice, arguments)
    if origin is list:
        return partial(_list, _check(arguments[0]))
    if origin is tuple:
        items = _check(arguments[0])
        return lambda value: tuple(_list(items, value))
    if origin is dict:
        each = _check(arguments[1])
        return lambda value: {key: _at(key, each, item) for key, item in _table(value).items()}
    if hint in (Any, object):
        return lambda value: value
    return hint.model_validate if issubclass(hint, Shape) else partial(_plain, hint)


@cache
def _fields(shape: type) -> list[tuple[str, Check, object]]:
    hints = get_type_hints(shape, include_extras=True)
    return [(name, _check(hint), getattr(shape, name, REQUIRED)) for name, hint in hints.items()]


@dataclass_transform(kw_only_default=True)
class Shape:
    """A subclass annotates its fields. A name that is no field is ignored."""

    def __init__(self, /, **given: object) -> None:
        shape: type = type(self)
        for name, check, default in _fields(shape):
            if name in given:
                setattr(self, name, _at(name, check, given[name]))
            elif default is REQUIRED:
                raise Misshapen(f".{name}", ValueError("is required"))
            else:
                setattr(self, name, copy(default))

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        return iter(vars(self).items())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self)})"

    @classmethod
    def model_validate(cls: type[S], data: object) -> S:
        return data if isinstance(data, cls) else cls(**_table(data))

    def model_copy(self: S, update: Mapping[str, object] | None = None) -> S:
        """`update` is not checked."""
        twin = copy(self)
        vars(twin).update(update or {})
        return twin

    def model_dump(
        self, exclude: Container[str] = (), exclude_defaults: bool = False
    ) -> dict[str, Any]:
        return {
            name: _dumped(value, exclude_defaults)
            for name, value in self
            if name not in exclude
            and not (exclude_defaults and value == getattr(type(self), name, REQUIRED))
        }

    def model_dump_json(self) -> str:
        return json.dumps(self, default=vars, ensure_ascii=False, separators=(",", ":"))


def _dumped(value: object, exclude_defaults: bool) -> object:
    if isinstance(value, Shape):
        return value.model_dump(exclude_defaults=exclude_defaults)
    if isinstance(value, dict):
        return {key: _dumped(item, exclude_defaults) for key, item in value.items()}
    if isinstance(value, list):
        return [_dumped(item, exclude_defaults) for item in value]
    return value
