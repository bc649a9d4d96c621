import json
from typing import Literal

ErrorCode = Literal["BAD_OPTION", "BAD_CHUNK", "CLOSED", "NO_WASM", "NO_MEMORY"]


class LoopbrakeError(Exception):
    """What a guard raises. `code` is stable, so a server can tell these apart and fail open."""

    def __init__(self, code: ErrorCode, message: str) -> None:
        # Both go into `args`, so that the error can be pickled on its way out of a worker.
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def describe(value: object) -> str:
    """Names a value that arrived, briefly, for an error message."""
    if isinstance(value, str):
        return json.dumps(value[:40], ensure_ascii=False)
    if value is None or isinstance(value, int | float):
        return repr(value)
    return f"a value of type {type(value).__name__}"


def bad_option(name: str, wanted: str, value: object) -> LoopbrakeError:
    return LoopbrakeError("BAD_OPTION", f"{name} must be {wanted}, not {describe(value)}")
