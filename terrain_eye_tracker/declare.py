"""Declare a setting once, with unit, range and help; ROS parameters and flags derive from it."""

import dataclasses
import difflib
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

T = TypeVar("T", bool, int, float, str)
D = TypeVar("D", bound="Declared")


class SettingError(ValueError):
    """A setting has an unknown name or a value it cannot take."""


@dataclasses.dataclass(frozen=True)
class Spec:
    """What one setting means and accepts. Its type is that of `default`."""

    default: Any
    help: str
    unit: str = ""
    limits: tuple[float, float] | None = None
    choices: tuple[Any, ...] = ()

    def describe(self) -> str:
        """Return the help text followed by the unit and the accepted values."""
        notes = [note for note in (self.unit, self._accepted()) if note]
        return f"{self.help} ({'; '.join(notes)})" if notes else self.help

    def check(self, name: str, value: Any) -> Any:
        """Return `value` in this setting's type (60 becomes 60.0), or raise `SettingError`."""
        kind = type(self.default)
        value = os.fspath(value) if isinstance(value, os.PathLike) else value
        if kind in (int, float):
            fits = isinstance(value, numbers.Real) and not isinstance(value, bool)
            fits = fits and (kind is float or float(value).is_integer())
        else:
            fits = isinstance(value, kind)
        if not fits:
            wanted = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
            raise SettingError(f"{name} must be {wanted[kind]}, not {value!r}")
        value = kind(value)
        outside = self.limits is not None and not self.limits[0] <= value <= self.limits[1]
        if outside or (self.choices and value not in self.choices):
            raise SettingError(f"{name} must be {self._accepted()}, not {value!r}")
        return value

    def _accepted(self) -> str:
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        return f"from {self.limits[0]:g} to {self.limits[1]:g}" if self.limits else ""


def setting(
    default: T,
    help: str,
    unit: str = "",
    limits: tuple[float, float] | None = None,
    choices: tuple[T, ...] = (),
) -> T:
    """Declare a field of a `Declared` dataclass."""
    spec = Spec(default, help, unit, limits, choices)
    return dataclasses.field(default=default, metadata={"spec": spec})


def unknown_name(name: str, known: Iterable[str]) -> str:
    """Return the message for a misspelt setting, with the nearest right name."""
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0.0)
    return f"unknown setting {name!r}; did you mean {nearest[0]!r}?"


@dataclasses.dataclass(frozen=True)
class Declared:
    """Base of frozen dataclasses whose fields come from `setting`. Values are checked on entry."""

    def __post_init__(self) -> None:
        for name, spec in self.specs().items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    @classmethod
    def specs(cls) -> dict[str, Spec]:
        """Return each setting's declaration by name."""
        return {field.name: field.metadata["spec"] for field in dataclasses.fields(cls)}

    def replace(self: D, **changes: Any) -> D:
        """Return a checked copy with `changes` applied."""
        for name in changes.keys() - self.specs().keys():
            raise SettingError(unknown_name(name, self.specs()))
        return dataclasses.replace(self, **changes)

    def adopt(self: D, values: Mapping[str, Any]) -> D:
        """Return a checked copy with those of `values` that are its own settings."""
        return self.replace(**{name: values[name] for name in self.specs() if name in values})
