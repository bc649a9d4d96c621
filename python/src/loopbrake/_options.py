"""The kernel checks the options. This hands them over, and checks only those that are Python's."""

import json
import numbers
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from ._errors import LoopbrakeError, bad_option, describe
from ._findings import Finding
from ._kernel import Handle, Kernel, discard, turn

Mode = Literal["enforce", "observe"]
Channel = Literal["text", "reasoning", "tool-input"]

#: In the order in which the kernel numbers them.
CHANNELS: tuple[Channel, ...] = ("text", "reasoning", "tool-input")

#: No option lies deeper than `rules.period.textSpanBytes.reasoning`.
_MAX_DEPTH = 4

#: The kernel reads no more than this many bytes at each end of a prompt.
_PROMPT_END = 128 * 1024


class Options(TypedDict, total=False):
    """The keyword arguments of every guard, as in docs/api.md."""

    version: int
    preset: Literal["balanced", "strict"]
    rules: Mapping[str, Any]
    mode: Mode
    on_finding: Callable[[Finding], object] | None
    feedback: Callable[[Finding], str | None] | None
    redact: bool
    channel: Channel
    prompt: str | None


def utf8(text: str) -> bytes:
    """Encodes as JavaScript does: surrogates are joined in pairs, and a lone one is U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").encode()


def encode_prompt(prompt: object) -> bytes:
    if not isinstance(prompt, str | None):
        raise bad_option("prompt", "a string", prompt)
    data = utf8(prompt or "")
    return data if len(data) <= 2 * _PROMPT_END else data[:_PROMPT_END] + data[-_PROMPT_END:]


def _spell(value: object) -> str:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        number = float(value)
        return str(int(number)) if number.is_integer() else json.dumps(number)
    if isinstance(value, bool | None):
        return json.dumps(value)
    return "{}" if isinstance(value, Mapping) else describe(value)


def _flatten(options: Mapping[str, object], path: tuple[str, ...]) -> Iterator[tuple[bytes, bytes]]:
    """Each option's dotted name and its JSON."""
    for key, value in options.items():
        name = (*path, str(key))
        yield utf8(".".join(name)), utf8(_spell(value))
        if isinstance(value, Mapping) and len(name) <= _MAX_DEPTH:
            yield from _flatten(value, name)


def open_config(kernel: Kernel, options: Mapping[str, object], owned: list[Handle]) -> int:
    """Adds it to the handles that the caller owns, even if an option is then refused."""
    if "onFinding" in options:
        raise LoopbrakeError("BAD_OPTION", "onFinding is written on_finding in Python")
    config = kernel.call("openConfig")
    owned.append(("closeConfig", config))
    own = ("on_finding", "feedback", "prompt")
    for name, value in _flatten({key: options[key] for key in options if key not in own}, ()):
        kernel.give(name + value)
        kernel.call("setOption", config, len(name), len(value))
    return config


def load_config(path: str | os.PathLike[str]) -> Options:
    """Reads and checks a config file, such as `loopbrake calibrate` writes."""
    handles: list[Handle] = []
    try:
        options = json.loads(Path(path).read_bytes())
        if not isinstance(options, dict):
            raise bad_option("options", "an object", options)
        # Those are for a program that serves many models, such as the proxy.
        options.pop("models", None)
        with turn() as kernel:
            open_config(kernel, options, handles)
    except ValueError as error:
        raise LoopbrakeError("BAD_OPTION", f"{path}: not valid JSON: {error}") from error
    except LoopbrakeError as error:
        raise LoopbrakeError(error.code, f"{path}: {error}") from None
    finally:
        discard(handles)
    return cast(Options, options)
