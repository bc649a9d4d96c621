"""Decodes fixed prompts greedily in llama-cpp-python, with and without the guard.

    python bench/models/greedy.py MODEL.gguf

llama.cpp's convert_hf_to_gguf.py makes that file from a model on Hugging Face.
Replies without the guard do not depend on it, so they are kept beside the model for the next run.
"""

import json
import sys
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
from llama_cpp import Llama
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from loopbrake.llama_cpp import guard_llama

PROMPTS = 100
MAX_TOKENS = 1536


def draft_from_repeat(ids, matched=8, drafted=24):
    """Guesses that a repeat goes on. The model checks each guess, so this only saves time."""
    windows = np.lib.stride_tricks.sliding_window_view(ids[:-1], matched)
    places = np.flatnonzero((windows == ids[-matched:]).all(axis=1))
    return np.resize(ids[places[-1] + matched :], drafted) if places.size else ids[:0]


def decode(prompt):
    """Calls `generate` itself, since a completion decodes its whole text again for each token."""
    chat = format_chat(messages=[{"role": "user", "content": prompt}]).prompt
    llm.reset()
    drawn = llm.generate(llm.tokenize(chat.encode(), add_bos=False, special=True), temp=0)
    ids = list(islice(takewhile(lambda token: token != llm.token_eos(), drawn), MAX_TOKENS))
    text = llm.detokenize(ids).decode(errors="replace")
    return {"text": text, "tokens": len(ids), "ended": len(ids) < MAX_TOKENS}


def decode_guarded(prompt):
    reply = decode(prompt)
    is_named = not reply["ended"] and guard.cut_off() is not None
    return reply | {"stopped": guard.stop is not None, "named": is_named}


def report(pairs):
    def count(holds):
        return sum(bool(holds(plain, guarded)) for plain, guarded in pairs)

    plain_tokens, guarded_tokens = (
        sum(r["tokens"] for r in side) for side in zip(*pairs, strict=True)
    )
    figures = {
        "prompts": len(pairs),
        "met the limit without the guard": count(lambda plain, _: not plain["ended"]),
        "of those, stopped": count(lambda p, g: g["stopped"] and not p["ended"]),
        "of those, named at the limit": count(lambda _, g: g["named"]),
        "stopped, and would have ended": count(lambda p, g: g["stopped"] and p["ended"]),
        "not stopped": count(lambda _, g: not g["stopped"]),
        "of those, identical": count(lambda p, g: not g["stopped"] and p["text"] == g["text"]),
        "tokens without the guard": plain_tokens,
        "tokens with it": guarded_tokens,
        "saved": f"{1 - guarded_tokens / plain_tokens:.0%}",
    }
    for name, figure in figures.items():
        print(f"{name:<34}{figure:>8}")


model = Path(sys.argv[1])
threads = {"n_threads": 1, "n_threads_batch": 1}
drafting = {"draft_model": draft_from_repeat, "logits_all": True}
llm = Llama(str(model), n_ctx=MAX_TOKENS + 256, verbose=False, **threads, **drafting)
format_chat = Jinja2ChatFormatter(llm.metadata["tokenizer.chat_template"], "", "")

fixed = json.loads(Path(__file__).with_name("prompts.json").read_bytes())
prompts = [task.format(topic) for topic in fixed["topics"] for task in fixed["tasks"]][:PROMPTS]

kept = model.with_suffix(f".greedy-{MAX_TOKENS}.json")
plain = json.loads(kept.read_bytes()) if kept.exists() else {}
for prompt in prompts:
    if prompt not in plain:
        plain[prompt] = decode(prompt)
        kept.write_text(json.dumps(plain))
guard = guard_llama(llm)
pairs = []
for prompt in prompts:
    pairs.append((plain[prompt], decode_guarded(prompt)))
    tokens = [reply["tokens"] for reply in pairs[-1]]
    print(f"{prompt} {tokens[0]} tokens, and {tokens[1]} with the guard", file=sys.stderr)
report(pairs)
