"""The examples of docs/python.md that need no engine. The engines' tests follow the others."""

import re
from pathlib import Path

import numpy as np
from texts import LOOP, OPENING, SENTENCE, chunks, prose

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")


def run(heading, **names):
    exec(re.search(rf"## {heading}\n.*?```python\n(.*?)```", PAGE, re.DOTALL)[1], names)
    return names


def test_the_stream_example_leaves_one_copy():
    names = run("A stream of text", request="How many jars?", chunks=chunks(LOOP))
    assert names["text"].rstrip() == OPENING + SENTENCE.rstrip()


def test_the_batch_example_evicts_the_looping_sequence():
    evicted = []
    names = run(
        "Batches of token ids",
        np=np,
        vocabulary=[chr(code) for code in range(128)],
        prompts=["One", "Two"],
        steps=zip(prose(2, 6000).encode(), LOOP[:6000].encode(), strict=True),
        evict=evicted.append,
    )
    assert evicted == [names["sequences"][1]]


def test_the_options_example_reads_a_config_file(tmp_path):
    (tmp_path / "config.json").write_text('{"version": 1, "mode": "observe"}')
    assert run("Options", path=tmp_path / "config.json")["configured"].mode == "observe"
