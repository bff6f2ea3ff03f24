"""Other programs' settings files. Each library is imported on first use, as a pull needs none."""

from __future__ import annotations

import io
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lazy_llm.errors import LlmError

Table = dict[str, Any]

BOM = "\ufeff"
TRUE = ("1", "true", "yes", "on")


def toml(text: str) -> Any:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        return tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        raise ValueError(str(error)) from None


def yaml(text: str) -> Any:
    """Every scalar stays a string, and of two equal keys the later wins."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    reader = YAML(typ="base", pure=True)
    reader.allow_duplicate_keys = True
    try:
        return reader.load(text)
    except YAMLError as error:
        raise ValueError(str(error)) from None


def jsonc(text: str) -> Any:
    """Plain JSON, as most such files are, is spared a parser that is a hundred times slower."""
    with suppress(ValueError):
        return json.loads(text)
    import json5

    return json5.loads(text) if text.strip() else None


def dotenv(text: str, env: Mapping[str, str] | None = None) -> dict[str, str]:
    """`${NAME}` is filled in from `env`, its reader's environment, and never from ours."""
    from dotenv import dotenv_values
    from dotenv.variables import parse_variables

    found: dict[str, str] = {}
    for name, value in dotenv_values(stream=io.StringIO(text), interpolate=False).items():
        if value is not None:
            known = {**(env or {}), **found}
            found[name] = "".join(part.resolve(known) for part in parse_variables(value))
    return found


def load(path: Path, parse: Callable[[str], Any]) -> Any:
    """None where there is no such file. Raises LlmError, naming it, where it cannot be read."""
    try:
        return parse(path.read_text(encoding="utf-8-sig", errors="replace"))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise LlmError(f"{path} cannot be read: {' '.join(str(error).split())}") from None


def table(path: Path, parse: Callable[[str], Any]) -> Table:
    """Empty for a file that is missing or broken: its own program reports that."""
    try:
        found = load(path, parse)
    except LlmError:
        return {}
    return found if isinstance(found, dict) else {}


def dig(value: Any, *names: str) -> Any:
    """`value[a][b]`, or None where a level is missing or is no table."""
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def first(layers: Iterable[Any], *names: str) -> Any:
    """A setting, from the first layer that has it."""
    found = (dig(layer, *names) for layer in layers)
    return next((value for value in found if value is not None), None)


def verbatim(path: Path) -> str:
    """For editing: with its BOM and its line ends. Empty where there is no such file."""
    return path.read_bytes().decode("utf-8") if path.exists() else ""


def line_ends_like(old: str, new: str) -> str:
    return new.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in old else new
