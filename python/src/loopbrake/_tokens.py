import numbers
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict, TypeGuard, Unpack

import numpy as np
from numpy.typing import ArrayLike

from ._errors import LoopbrakeError, bad_option, describe
from ._findings import Finding
from ._guard import Guard
from ._kernel import Kernel, turn
from ._options import CHANNELS, Channel, Options, encode_prompt, open_config, utf8

#: By id: a token's text, or its bytes where those are not whole characters. A gap has no bytes.
Vocabulary = Sequence[str | bytes | None]

_MAX_TOKENS = 4 * 1024 * 1024
_MAX_BYTES = 256 * 1024 * 1024


class Markers(TypedDict, total=False):
    """The ids that begin and end reasoning."""

    start: int | Sequence[int]
    end: int | Sequence[int]


def _pack_vocabulary(vocabulary: Vocabulary) -> bytes:
    is_list = isinstance(vocabulary, Sequence) and not isinstance(vocabulary, str | bytes)
    if not (is_list and 0 < len(vocabulary) <= _MAX_TOKENS):
        raise bad_option("vocabulary", f"a list of 1 to {_MAX_TOKENS} tokens, by id", vocabulary)
    tokens = []
    for index, token in enumerate(vocabulary):
        if not isinstance(token, bytes | str | None):
            raise bad_option(f"vocabulary[{index}]", "str or bytes", token)
        tokens.append(utf8(token) if isinstance(token, str) else token or b"")
    lengths = list(map(len, tokens))
    if sum(lengths) > _MAX_BYTES:
        raise bad_option("vocabulary", f"at most {_MAX_BYTES} bytes", sum(lengths))
    return np.array(lengths, "<u4").tobytes() + b"".join(tokens)


def _is_uint32(value: Any) -> TypeGuard[int]:
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return is_whole and 0 <= int(value) < 2**32


def _list_markers(markers: Markers) -> list[tuple[float, int]]:
    """Each marker's id, and the number of the channel that it leads to."""
    if not (isinstance(markers, Mapping) and markers.keys() <= {"start", "end"}):
        raise bad_option("markers", 'a dict with "start" and "end"', markers)
    listed = []
    for name, ids in markers.items():
        for token in ids if isinstance(ids, list | tuple) else [ids]:
            if not _is_uint32(token):
                raise bad_option(f"markers.{name}", "a token id", token)
            listed.append((float(token), CHANNELS.index("text" if name == "end" else "reasoning")))
    return listed


def _pack_column(name: str, values: ArrayLike) -> bytes:
    try:
        column = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise LoopbrakeError("BAD_CHUNK", f"step() cannot read its {name}: {error}") from error
    if column.ndim != 1 or (column.size and column.dtype.kind not in "iu"):
        given = f"{column.dtype} of shape {column.shape}"
        raise LoopbrakeError("BAD_CHUNK", f"step() takes a flat array of whole {name}, not {given}")
    packed = column.astype("<u4", copy=False)
    if packed is not column and (wrapped := np.flatnonzero(packed != column)).size:
        row = wrapped[0]
        raise LoopbrakeError("BAD_CHUNK", f"row {row} of the {name} is out of range: {column[row]}")
    return packed.tobytes()


class TokenGuard(Guard):
    """Watches the sequences that an engine decodes side by side (docs/tokens.md)."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        markers: Markers | None = None,
        max_rollback_tokens: int = 0,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(options)
        if not _is_uint32(max_rollback_tokens):
            raise bad_option("max_rollback_tokens", "a count of tokens", max_rollback_tokens)
        self._prompt = encode_prompt(options.get("prompt"))
        #: Where the rows of a step go, and how many fit there.
        self._rows_address = self._rows_held = 0
        #: What a step has yet to return. If it raises, the next one does.
        self._undelivered: list[tuple[int, Finding]] = []

        given_markers = None if markers is None else _list_markers(markers)
        packed = _pack_vocabulary(vocabulary)
        with turn() as kernel:
            #: By the channel that `open` is given.
            self._configs = {None: open_config(kernel, options, self._handles)} | {
                channel: open_config(kernel, {**options, "channel": channel}, self._handles)
                for channel in CHANNELS
            }
            kernel.give(packed)
            self._batch = kernel.call("openBatch", len(vocabulary), int(max_rollback_tokens))
            self._handles.append(("closeBatch", self._batch))
            if given_markers is None:
                kernel.call("findMarkers", self._batch)
            for marker in given_markers or ():
                kernel.call("setMarker", self._batch, *marker)

    def open(self, *, channel: Channel | None = None, prompt: str | None = None) -> int:
        """Starts a sequence, and returns its number."""
        if channel not in (None, *CHANNELS):
            raise bad_option("channel", " or ".join(map(describe, CHANNELS)), channel)
        data = self._prompt if prompt is None else encode_prompt(prompt)
        with turn() as kernel:
            self._check_open()
            config = self._configs[channel]
            return kernel.call("openSequence", self._batch, config, kernel.give(data)) % 2**32

    def step(self, sequences: ArrayLike, ids: ArrayLike) -> list[tuple[int, Finding]]:
        """Takes one id for each row's sequence. Returns `(sequence, finding)` for each finding."""
        left, right = _pack_column("sequences", sequences), _pack_column("ids", ids)
        count = len(left) // 4
        if len(left) != len(right):
            message = f"step() takes one id a row, not {len(right) // 4} for {count} rows"
            raise LoopbrakeError("BAD_CHUNK", message)
        with turn() as kernel:
            self._check_open()
            if count > self._rows_held:
                self._rows_address, self._rows_held = kernel.call("rows", self._batch, count), count
            kernel.write(self._rows_address, left + right)
            found, failure = self._take_rows(kernel, count)
        if found:
            self._report(found, self._keep)
        if failure:
            raise failure
        reports, self._undelivered = self._undelivered, []
        return reports

    def cut_off(self, sequence: int) -> Finding | None:
        """Says that a sequence met its token limit. Returns a warning if it was in a loop."""
        with turn() as kernel:
            self._call("cutOffSequence", _check_sequence(sequence))
            found = kernel.take_findings()
        return next((finding for finding in self._report(found) if finding.enforced), None)

    def suspected_from(self, sequence: int) -> int | None:
        """The byte offset from which a sequence's present lane may be a loop."""
        offset = self._call("sequenceSuspectedFrom", _check_sequence(sequence))
        return None if offset < 0 else int(offset)

    def clone(self, sequence: int) -> int:
        """Returns a new sequence in the same state, as beam search needs."""
        return self._call("cloneSequence", _check_sequence(sequence)) % 2**32

    def rollback(self, sequence: int, tokens: int) -> None:
        """Takes back a sequence's last tokens, up to `max_rollback_tokens` of them."""
        if not _is_uint32(tokens):
            raise LoopbrakeError("BAD_CHUNK", f"rollback() takes a count, not {describe(tokens)}")
        self._call("rollbackSequence", _check_sequence(sequence), float(tokens))

    def release(self, sequence: int) -> None:
        """Frees a sequence's memory. Its number is then refused."""
        self._call("closeSequence", _check_sequence(sequence))
        self._undelivered = [report for report in self._undelivered if report[0] != sequence]

    def _call(self, name: str, *arguments: float) -> int:
        """Calls one of the kernel's exports that take a batch."""
        with turn() as kernel:
            self._check_open()
            return kernel.call(name, self._batch, *arguments)

    def _keep(self, finding: Finding) -> None:
        if finding.enforced:
            self._undelivered.append((finding.evidence["sequence"], finding))

    def _take_rows(
        self, kernel: Kernel, count: int
    ) -> tuple[list[dict[str, Any]], LoopbrakeError | None]:
        """A sequence that runs out of memory is dropped, and the other rows are still taken."""
        call: tuple[Any, ...] = ("step", self._batch, count)
        failure = None
        while True:
            try:
                return (kernel.take_findings() if kernel.call(*call) else []), failure
            except LoopbrakeError as error:
                if error.code != "NO_MEMORY":
                    raise
                call, failure = ("resume", self._batch), error


def _check_sequence(sequence: int) -> int:
    if not _is_uint32(sequence):
        raise LoopbrakeError("BAD_CHUNK", f"{describe(sequence)} is not the number of a sequence")
    return int(sequence)
