"""`@frozen` is `@dataclass(frozen=True)` for the modules that a shell pull imports.

That one compiles six methods for each class, which for the fifty of a pull takes as long as three
starts of Python. These classes share theirs. `replace`, `asdict`, `fields` and `match` all work.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

T = TypeVar("T")

if TYPE_CHECKING:
    from typing_extensions import dataclass_transform as dataclass_transform
else:  # only for type checkers, and not in Python 3.10

    def dataclass_transform(**_: object) -> Callable[[T], T]:
        return lambda marked: marked


def _initialiser(cls: Any) -> Callable[..., None]:
    blank = {one.name: one.default for one in fields(cls)}
    names, finish = list(blank), getattr(cls, "__post_init__", None)
    # Those with no default of their own, each with its factory if it has one.
    lacking = [(one.name, one.default_factory) for one in fields(cls) if one.default is MISSING]

    def initialise(self: object, /, *given: object, **named: object) -> None:
        values = blank | dict(zip(names, given, strict=False))
        if named:
            values |= named
            if len(values) > len(names) or not named.keys().isdisjoint(names[: len(given)]):
                raise TypeError(f"{cls.__name__}() takes each of {', '.join(names)} once at most")
        if len(given) > len(names):
            raise TypeError(f"{cls.__name__}() takes {len(names)} arguments at most")
        for name, factory in lacking:
            if values[name] is MISSING:
                if factory is MISSING:
                    raise TypeError(f"{cls.__name__}() needs {name}")
                values[name] = factory()
        object.__setattr__(self, "__dict__", values)
        if finish:
            finish(self)

    return initialise


def _refuse(self: object, name: str, *value: object) -> None:
    raise FrozenInstanceError(f"cannot change the field {name!r}")


def _show(self: Any) -> str:
    shown = (f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[T]) -> type[T]:
    """A field may have a default or a factory, and be left out of `compare` and `repr`."""
    made: Any = cls
    made.__doc__ = cls.__doc__ or cls.__name__  # or dataclass() would work one out, slowly
    dataclass(made, init=False, repr=False, eq=False)
    key = attrgetter("__class__", *(one.name for one in fields(made) if one.compare))
    made.__init__, made.__repr__ = _initialiser(made), _show
    made.__eq__ = lambda self, other: (
        key(self) == key(other) if type(other) is type(self) else NotImplemented
    )
    made.__hash__ = lambda self: hash(key(self))
    made.__setattr__ = made.__delattr__ = _refuse
    made.__dataclass_params__.frozen = True  # as a frozen subclass demands
    return cls
