"""Guards a `Llama` of llama-cpp-python.

Every completion and chat draws its tokens from `Llama.generate`, so the guard wraps that method.
The engine's own hooks would not do: a chat takes no stopping criteria, `logit_bias` drops logits
processors, and a grammar forbids the end token that a processor would force.
"""

import ctypes
from collections.abc import Generator, Sequence
from typing import Any, Self, Unpack

import llama_cpp
import numpy as np

from ._engine import EngineOptions, Replies, Spelling
from ._errors import LoopbrakeError, bad_option
from ._findings import Finding

__all__ = ["LlamaGuard", "guard_llama"]

_ADDED = llama_cpp.LLAMA_TOKEN_ATTR_CONTROL | llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED


def _spell_model(llm: llama_cpp.Llama) -> Spelling:
    vocabulary = llama_cpp.llama_model_get_vocab(llm.model)
    buffer = ctypes.create_string_buffer(256)
    tokens = []
    controls = set()
    for token in range(llm.n_vocab()):
        # A negative size is the one that the buffer should have had.
        while (
            size := llama_cpp.llama_token_to_piece(vocabulary, token, buffer, len(buffer), 0, True)
        ) < 0:
            buffer = ctypes.create_string_buffer(-size)
        tokens.append(buffer.raw[:size])
        if llama_cpp.llama_vocab_get_attr(vocabulary, token) & _ADDED and tokens[token].strip():
            controls.add(token)
    return Spelling(tokens, frozenset(controls))


class LlamaGuard:
    """Guards all that a model generates, until it is closed."""

    def __init__(self, llm: llama_cpp.Llama, replies: Replies) -> None:
        self._llm = llm
        self._replies = replies
        self._unguarded = llm.generate
        vars(llm)["generate"] = self._generate

    @property
    def stop(self) -> Finding | None:
        """The stop that ended the latest generation, if one did."""
        return next(iter(self._replies.stops), None)

    def cut_off(self) -> Finding | None:
        """For a generation that met `max_tokens`: a warning, if it was in a loop."""
        return self._replies.cut_off(0) if self._replies.stops else None

    def close(self) -> None:
        """Leaves the model unguarded again. It may be called twice."""
        if vars(self._llm).get("generate") == self._generate:
            del self._llm.generate
        self._replies.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _generate(
        self, tokens: Sequence[int], *arguments: Any, **settings: Any
    ) -> Generator[int, Sequence[int] | None, None]:
        llm, replies = self._llm, self._replies
        earlier = [] if settings.get("reset", True) else llm.input_ids[: llm.n_tokens].tolist()
        context = [*earlier, *tokens]
        # A rescue starts the sampler again, and a grammar would go back to its first rule.
        replies.start([context], may_rescue=settings.get("grammar") is None)
        drawn = self._unguarded(tokens, *arguments, **settings)
        inserted = None
        while self.stop is None:
            if replies.closing:
                token, inserted = replies.end_marker, None
                # The engine keeps what it has computed for the prefix.
                settings["reset"] = True
                drawn = self._unguarded([*context, token], *arguments, **settings)
            else:
                try:
                    token = drawn.send(inserted)
                except StopIteration:
                    return
            replies.step(np.array([token], np.uint32))
            inserted = yield token
            context += [token, *(inserted or ())]
        yield llm.token_eos()


def guard_llama(llm: llama_cpp.Llama, **options: Unpack[EngineOptions]) -> LlamaGuard:
    """From now on, a completion or a chat of `llm` that loops is ended."""
    if not isinstance(llm, llama_cpp.Llama):
        raise bad_option("llm", "a llama_cpp.Llama", llm)
    if isinstance(getattr(llm.generate, "__self__", None), LlamaGuard):
        raise LoopbrakeError("BAD_OPTION", "this model has a guard already; close that one first")
    return LlamaGuard(llm, Replies(_spell_model(llm), options))
