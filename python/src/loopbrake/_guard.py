import weakref
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

from ._errors import LoopbrakeError, bad_option
from ._findings import Finding
from ._kernel import Handle, discard
from ._options import Mode, Options


class Guard:
    """What both guards have: handles in the kernel, a mode, and the caller's callbacks."""

    def __init__(self, options: Options) -> None:
        self._feedback, self._on_finding = options.get("feedback"), options.get("on_finding")
        for name, callback in (("feedback", self._feedback), ("on_finding", self._on_finding)):
            if not (callback is None or callable(callback)):
                raise bad_option(name, "a function", callback)
        self._mode: Mode = options.get("mode", "enforce")
        self._handles: list[Handle] = []
        self._free = weakref.finalize(self, discard, self._handles)

    def close(self) -> None:
        """Frees the guard's memory. It may be called twice."""
        self._free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _check_open(self) -> None:
        if not self._free.alive:
            raise LoopbrakeError("CLOSED", "A guard was used after close()")

    def _report(
        self, found: list[dict[str, Any]], keep: Callable[[Finding], None] = lambda _: None
    ) -> list[Finding]:
        """Every finding is kept before a callback's error is raised, so that no stop is lost."""
        errors: list[Exception] = []

        def ask(callback: Callable[[Finding], object] | None, finding: Finding) -> object:
            try:
                return callback(finding) if callback is not None else None
            except Exception as error:
                errors.append(error)
                return None

        findings = []
        for fields in found:
            finding = Finding(**fields, enforced=self._mode == "enforce")
            if isinstance(wording := ask(self._feedback, finding), str):
                finding = replace(finding, feedback=wording)
            keep(finding)
            findings.append(finding)
        for finding in findings:
            ask(self._on_finding, finding)
        if errors:
            raise errors[0]
        return findings
