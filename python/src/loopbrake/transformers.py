"""Guards `generate` in Hugging Face transformers."""

import json
import math
import re
import weakref
from collections.abc import Iterator, Mapping
from typing import Any, Unpack

import torch
from transformers import LogitsProcessorList, StoppingCriteriaList

from ._engine import EngineOptions, Replies, Spelling
from ._errors import LoopbrakeError, bad_option
from ._findings import Finding

__all__ = ["GenerationGuard", "guard_generation"]

#: Byte-level BPE lists a visible Latin-1 byte as itself, and the others in order from U+0100.
_INVISIBLE_BYTES = dict(enumerate([*range(0x21), *range(0x7F, 0xA1), 0xAD], start=0x100))

_spellings: weakref.WeakKeyDictionary[Any, tuple[int, Spelling]] = weakref.WeakKeyDictionary()


def _spell_byte_level(piece: str) -> bytes:
    return piece.translate(_INVISIBLE_BYTES).encode("latin-1", "replace")


def _spell_sentencepiece(piece: str) -> bytes:
    if re.fullmatch("<0x[0-9A-F]{2}>", piece):
        return bytes.fromhex(piece[3:5])
    return piece.replace("▁", " ").encode()


def _read_tokenizer(tokenizer: Any) -> Spelling:
    # A decoder may be a sequence of others.
    decoder = json.dumps(json.loads(tokenizer.backend_tokenizer.to_str())["decoder"])
    is_byte_level = '"ByteLevel"' in decoder
    if not (is_byte_level or re.search(r'"Metaspace"|"ByteFallback"|\\u2581', decoder)):
        raise LoopbrakeError(
            "BAD_OPTION",
            "the tokenizer must be byte-level BPE or SentencePiece; "
            "give the vocabulary of any other to TokenGuard",
        )
    spell = _spell_byte_level if is_byte_level else _spell_sentencepiece
    added = tokenizer.get_added_vocab()
    pieces = tokenizer.get_vocab()
    tokens = [b""] * (max(pieces.values()) + 1)
    for piece, token in pieces.items():
        tokens[token] = piece.encode() if is_byte_level and piece in added else spell(piece)
    # Some tokenizers add runs of spaces too.
    return Spelling(tokens, frozenset(token for token in added.values() if tokens[token].strip()))


def _spell_model(model: Any, tokenizer: Any) -> Spelling:
    if not hasattr(model, "generation_config"):
        raise bad_option("model", "a model that generates text", model)
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise bad_option("tokenizer", "one that the tokenizers library backs", tokenizer)
    size, spelling = _spellings.get(tokenizer, (0, None))
    if spelling is None or size != len(tokenizer):
        spelling = _read_tokenizer(tokenizer)
        _spellings[tokenizer] = len(tokenizer), spelling

    # A model may have more outputs than its tokenizer has tokens.
    outputs = model.config.get_text_config(decoder=True).vocab_size
    tokens = spelling.tokens + [b""] * (outputs - len(spelling.tokens))
    # A row that has ended is filled with one of these until all have, and that is no loop.
    for source in (model.generation_config, tokenizer):
        for ids in (source.eos_token_id, source.pad_token_id):
            for token in ids if isinstance(ids, list) else [ids]:
                if token is not None and 0 <= token < len(tokens):
                    tokens[token] = b""
    return Spelling(tokens, spelling.controls)


class GenerationGuard(Mapping[str, Any]):
    """Unpack it into a call of `generate` or of a pipeline. It serves one call at a time."""

    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        #: Every row's ids after the last step, and which rows are stopped.
        self._ids = self._is_stopped = torch.empty(0)
        #: Whether this step began from `_ids`. If not, it is the first of a new generation.
        self._continues = False
        #: The shortest ids that the logits processor has met in this step.
        self._step_start: torch.Tensor | None = None

    @property
    def stops(self) -> list[Finding | None]:
        """By row of the latest generation: its stop, if it was cut short."""
        return self._replies.stops

    def cut_off(self, row: int) -> Finding | None:
        """For a row that met `max_new_tokens`: a warning, if it was in a loop."""
        return self._replies.cut_off(row)

    def __getitem__(self, name: str) -> Any:
        return self._arguments()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arguments())

    def __len__(self) -> int:
        return len(self._arguments())

    def _arguments(self) -> dict[str, Any]:
        return {
            "logits_processor": LogitsProcessorList([self._before_step]),
            "stopping_criteria": StoppingCriteriaList([self._after_step]),
        }

    def _before_step(self, ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        """Assisted decoding also calls this on drafts, so it takes no tokens."""
        if ids is self._ids or torch.equal(ids, self._ids.to(ids.device)):
            self._continues = True
            for row in self._replies.closing:
                scores[row] = -math.inf
                scores[row, self._replies.end_marker] = 0
        if self._step_start is None or ids.shape[1] <= self._step_start.shape[1]:
            self._step_start = ids
        return scores

    def _after_step(self, ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
        start, continues = self._step_start, self._continues
        self._step_start, self._continues = None, False
        if start is None:
            raise LoopbrakeError("BAD_OPTION", "generate() needs the guard's logits_processor too")
        if len(start) != len(ids):
            raise LoopbrakeError("BAD_OPTION", "beam search cannot be guarded; leave out num_beams")
        if continues:
            start = self._ids
        else:
            self._replies.start(start.tolist())
            self._is_stopped = torch.zeros(len(ids), dtype=torch.bool, device=ids.device)
        self._ids = ids
        # The copy lets go of the engine's tensor, which a view would keep alive.
        for column in ids[:, start.shape[1] :].cpu().numpy().T.copy():
            if self._replies.step(column):
                stopped = [stop is not None for stop in self.stops]
                self._is_stopped = torch.tensor(stopped, device=ids.device)
        return self._is_stopped


def guard_generation(
    model: Any, tokenizer: Any, **options: Unpack[EngineOptions]
) -> GenerationGuard:
    """Ends each row that loops: `model.generate(**inputs, **guard_generation(model, tokenizer))`"""
    return GenerationGuard(Replies(_spell_model(model, tokenizer), options))
