import builtins
from dataclasses import replace
from typing import Any, Unpack

from ._errors import LoopbrakeError, bad_option, describe
from ._findings import Finding
from ._guard import Guard
from ._kernel import Kernel, turn
from ._options import Mode, Options, encode_prompt, open_config, utf8


class StreamGuard(Guard):
    """Watches one stream of a model's output."""

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(options)
        prompt = encode_prompt(options.get("prompt"))
        with turn() as kernel:
            config = open_config(kernel, options, self._handles)
            self._stream = kernel.call("openStream", config, int(bool(prompt)))
            self._handles.append(("closeStream", self._stream))
            if prompt:
                kernel.call("givePrompt", self._stream, kernel.give(prompt))

        # A call through wasmtime costs far more than a push, so bytes wait here for as long as
        # the kernel says that no finding can come.
        self._waiting = bytearray()
        self._quiet_bytes = 0
        self._bytes = 0
        #: The first half of a surrogate pair whose second has yet to come.
        self._half_pair = ""
        self._stop: Finding | None = None
        self._warnings: list[Finding] = []

    def push(self, chunk: str | bytes | bytearray | memoryview) -> Finding | None:
        """Takes the next chunk, and returns the strongest finding in it. After a stop, that."""
        self._check_open()
        data = self._encode(chunk)
        self._bytes += len(data)
        if self._stop:
            return self._verdict([])
        self._waiting += data
        if len(self._waiting) < self._quiet_bytes:
            return None
        with turn() as kernel:
            found = self._hand_over(kernel)
        return self._verdict(found)

    def cut_off(self) -> Finding | None:
        """Says that the text met its token limit here. Returns a warning if it was in a loop."""
        with turn() as kernel:
            self._hand_over(kernel)
            kernel.call("cutOff", self._stream)
            found = kernel.take_findings()
        return self._verdict(found)

    @property
    def finding(self) -> Finding | None:
        """The active finding. A warning clears when its repetition ends, a stop never."""
        if self._stop or not self._free.alive:
            return self._stop
        with turn() as kernel:
            self._hand_over(kernel)
        return self._warnings[-1] if self._warnings else None

    @property
    def suspected_from(self) -> int | None:
        """The byte at which a loop began that the text may be in, or that was stopped."""
        if self._stop or not self._free.alive:
            return self._stop.start if self._stop and self._stop.rule != "pass-budget" else None
        with turn() as kernel:
            self._hand_over(kernel)
            offset = int(kernel.call("suspectedFrom", self._stream))
        return None if offset < 0 else offset

    @property
    def bytes(self) -> int:
        """The UTF-8 bytes pushed so far."""
        return self._bytes

    @property
    def mode(self) -> Mode:
        """May be changed at any time; no history is lost."""
        return self._mode

    @mode.setter
    def mode(self, mode: Mode) -> None:
        if mode not in ("enforce", "observe"):
            raise bad_option("mode", '"enforce" or "observe"', mode)
        self._mode = mode
        if self._stop and mode == "enforce":
            self._stop = replace(self._stop, enforced=True)

    def _encode(self, chunk: object) -> builtins.bytes:
        if isinstance(chunk, str):
            text, self._half_pair = self._half_pair + chunk, ""
            if "\ud800" <= text[-1:] <= "\udbff":
                text, self._half_pair = text[:-1], text[-1]
            return utf8(text)
        if not isinstance(chunk, bytes | bytearray | memoryview):
            raise LoopbrakeError("BAD_CHUNK", f"push() takes str or bytes, not {describe(chunk)}")
        if not chunk:
            return b""
        lone_half, self._half_pair = self._half_pair, ""
        return utf8(lone_half) + bytes(chunk)

    def _hand_over(self, kernel: Kernel) -> list[dict[str, Any]]:
        """Gives the kernel the waiting bytes, and returns what it found, up to a stop."""
        self._check_open()
        data, self._waiting = memoryview(self._waiting), bytearray()
        found: list[dict[str, Any]] = []
        try:
            while data and not (found and found[-1]["action"] == "stop"):
                piece = data[: kernel.call("room", self._stream)].tobytes()
                data = data[len(piece) :]
                kernel.write(kernel.call("cursor", self._stream), piece)
                self._quiet_bytes = kernel.call("advance", self._stream, len(piece))
                if self._quiet_bytes < 0:
                    found += kernel.take_findings()
        except LoopbrakeError:
            # Memory ran out half way through a rule.
            self.close()
            raise
        self._warnings = [
            warning
            for warning in self._warnings
            if kernel.call("isWarning", self._stream, float(warning.start))
        ]
        return found

    def _verdict(self, found: list[dict[str, Any]]) -> Finding | None:
        findings = self._report(found, self._keep)
        return None if self._mode == "observe" else self._stop or next(iter(findings), None)

    def _keep(self, finding: Finding) -> None:
        if finding.action == "stop":
            self._stop = finding
        else:
            self._warnings.append(finding)
