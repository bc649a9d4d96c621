"""What the Python host costs: as a share of a trained model's decode step, and by itself.

    python bench/models/step.py

vLLM's own repetition check is measured beside it, if vLLM can be imported. That needs no GPU.
"""

import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from loopbrake import StreamGuard, TokenGuard
from loopbrake.transformers import guard_generation

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
ROWS = (1, 64)
DECODE_STEPS = 48
GUARD_STEPS = 2000

# With one thread, its own processor time is all the work, and other programs do not count.
torch.set_num_threads(1)
clock = time.thread_time

model = AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32)
tokenizer = AutoTokenizer.from_pretrained(NAME)
pages = sorted((Path(__file__).parents[2] / "docs").glob("*.md"))
text = " ".join(
    word for page in pages for word in page.read_text("utf-8").split() if word.isalpha()
)
healthy = np.array(tokenizer.backend_tokenizer.encode(text).ids, np.uint32)


def rows_of(rows, length):
    """Each row reads the text from a place of its own."""
    return np.array([np.roll(healthy, 211 * row)[:length] for row in range(rows)])


def share_of_decoding(rows):
    """Counts all that the guard does inside `generate`, reading the prompts too."""
    spent = []

    def timed(hook):
        def call(*arguments):
            start = clock()
            result = hook(*arguments)
            spent.append(clock() - start)
            return result

        return call

    guard = guard_generation(model, tokenizer)
    hooks = {name: type(listed)(map(timed, listed)) for name, listed in guard.items()}
    ids = torch.tensor(rows_of(rows, 4).astype(np.int64))
    lengths = {"min_new_tokens": DECODE_STEPS, "max_new_tokens": DECODE_STEPS}
    start = clock()
    model.generate(ids, attention_mask=torch.ones_like(ids), do_sample=False, **lengths, **hooks)
    whole, own = (clock() - start) / DECODE_STEPS, sum(spent) / DECODE_STEPS
    return f"{own * 1e6:.0f} µs of {whole * 1e3:.0f} ms, {own / whole:.2%}"


def microseconds(take, items):
    start = clock()
    for item in items:
        take(item)
    return f"{(clock() - start) / len(items) * 1e6:.1f} µs"


def token_guard_step(rows):
    with TokenGuard(tokenizer.batch_decode([[id] for id in range(len(tokenizer))])) as guard:
        sequences = np.array([guard.open() for _ in range(rows)], np.uint32)
        return microseconds(lambda ids: guard.step(sequences, ids), rows_of(rows, GUARD_STEPS).T)


def vllm_step(rows, longest):
    from vllm.sampling_params import RepetitionDetectionParams
    from vllm.v1.core.sched.utils import check_sequence_repetition

    settings = RepetitionDetectionParams(max_pattern_size=longest, min_count=4)
    outputs = rows_of(rows, GUARD_STEPS).tolist()

    def step(_):
        for output in outputs:
            check_sequence_repetition(output, settings)

    return microseconds(step, range(20))


for rows in ROWS:
    print(f"The guard in a decode step of {rows} rows: {share_of_decoding(rows)}")
with StreamGuard() as stream:
    tokens = [text[at : at + 4] for at in range(0, len(text), 4)]
    print(f"StreamGuard.push: {microseconds(stream.push, tokens)}")
for rows in ROWS:
    print(f"TokenGuard.step of {rows} rows: {token_guard_step(rows)}")
try:
    for rows in ROWS:
        for longest in (20, 200):
            print(
                f"vLLM's check of {rows} rows, up to {longest} tokens: {vllm_step(rows, longest)}"
            )
except ImportError as error:
    print(f"vLLM's check was not measured: {error}")
