"""What the engines share: from a tokenizer's tokens and a step's ids to stops and rescues."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import LoopbrakeError, bad_option
from ._findings import Finding
from ._options import CHANNELS, Channel, Options
from ._tokens import Markers, TokenGuard


class EngineOptions(Options, total=False):
    #: On a loop in reasoning, ends the reasoning and lets the model answer.
    rescue: bool
    markers: Markers | None


@dataclass(frozen=True)
class Spelling:
    """One model's tokens."""

    #: By id, what each adds to the output.
    tokens: list[bytes]
    #: The ids of a chat template's own tokens, such as a role's.
    controls: frozenset[int]


class Replies:
    """The rows of an engine's current generation."""

    def __init__(self, spelling: Spelling, options: EngineOptions) -> None:
        others: dict[str, Any] = dict(options)
        self._rescue = others.pop("rescue", False)
        if not isinstance(self._rescue, bool):
            raise bad_option("rescue", "True or False", self._rescue)
        self._spelling = spelling
        self._given_prompt = options.get("prompt")
        self._guard = TokenGuard(spelling.tokens, **others)
        self._channels: dict[int, Channel | None] = {}
        #: The token that ends reasoning, or -1.
        self.end_marker = self._guard._call("marker", CHANNELS.index("text"))
        if self._rescue and self.end_marker < 0:
            raise LoopbrakeError(
                "BAD_OPTION",
                "rescue needs a token that ends reasoning, and the model has no usual one; "
                'give its id as markers={"end": id}',
            )
        self._sequences = np.empty(0, np.uint32)
        self.start([])

    def start(self, prompts: Sequence[Sequence[int]], may_rescue: bool = True) -> None:
        """Begins a generation, with a row for each prompt's ids, and forgets the last."""
        for sequence in self._sequences.tolist():
            self._guard.release(sequence)
        self._prompts = [self._read_prompt(ids) for ids in prompts]
        opened = [self._guard.open(prompt=text, channel=channel) for text, channel in self._prompts]
        self._sequences = np.array(opened, np.uint32)
        self._steps: list[NDArray[Any]] = []
        self._rescuable = set(range(len(prompts)) if self._rescue and may_rescue else ())
        #: By row: the stop that ended it.
        self.stops: list[Finding | None] = [None] * len(prompts)
        #: The rows whose next token must be the end marker.
        self.closing: set[int] = set()

    def step(self, ids: NDArray[Any]) -> bool:
        """Takes each row's next token. Returns whether `stops` changed."""
        if self._rescuable:
            self._steps.append(ids)
        if self.closing:
            self.closing = {row for row in self.closing if self._channel_after(ids[row]) != "text"}
        has_stopped = False
        for sequence, finding in self._guard.step(self._sequences, ids):
            row = self._sequences.tolist().index(sequence)
            if finding.action == "stop" and not self._try_rescue(row, finding):
                self.stops[row], has_stopped = finding, True
        return has_stopped

    def cut_off(self, row: int) -> Finding | None:
        return self._guard.cut_off(self._sequences[row])

    def close(self) -> None:
        self._guard.close()

    def _try_rescue(self, row: int, stop: Finding) -> bool:
        """A row is rescued once, from a loop in reasoning, if no answer has begun."""
        if row not in self._rescuable or stop.evidence["channel"] != "reasoning":
            return False
        prompt, channel = self._prompts[row]
        for ids in self._steps:
            if led_to := self._channel_after(ids[row]):
                channel = led_to
            elif channel != "reasoning" and self._spelling.tokens[ids[row]].strip():
                return False
        self._rescuable.remove(row)
        self.closing.add(row)
        # A new sequence, since the stopped one would not see the model reason in circles again.
        self._guard.release(self._sequences[row])
        self._sequences[row] = self._guard.open(prompt=prompt, channel="reasoning")
        return True

    def _read_prompt(self, ids: Sequence[int]) -> tuple[str, Channel | None]:
        """A prompt's text, and "reasoning" if it leaves that open."""
        pieces = []
        channel = None
        for token in ids:
            # A marker that a message only mentions is followed by the next role's token.
            if self._channel_after(token) or token in self._spelling.controls:
                channel = self._channel_after(token)
                pieces.append(b"\n")
            elif 0 <= token < len(self._spelling.tokens):
                pieces.append(self._spelling.tokens[token])
        text = self._given_prompt or b"".join(pieces).decode(errors="replace")
        return text, channel if channel == "reasoning" else None

    def _channel_after(self, token: int) -> Channel | None:
        """The channel that a token leads to, if it is a marker."""
        if token not in self._channels:
            is_known = 0 <= token < len(self._spelling.tokens)
            number = self._guard._call("markerChannel", int(token)) if is_known else -1
            self._channels[token] = CHANNELS[number] if number >= 0 else None
        return self._channels[token]
