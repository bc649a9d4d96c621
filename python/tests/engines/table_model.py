"""A Llama model that reasons in circles by construction, and answers once its reasoning is closed.

Its one block is all zeros and its embeddings are one-hot, so the output matrix is a table from each
token to the next. It proves the plumbing, and says nothing about detection.
"""

from itertools import pairwise

import numpy as np

CYCLE = " Hmm, that cannot be right, so let me start over."
ANSWER = " Eleven jars remain."

WIDTH = 64
CONTROLS = ["<unk>", "<s>", "</s>"]
MARKERS = ["<think>", "</think>"]


def pieces_of(text):
    return [f"▁{word}" for word in text.split()]


# After "circle" it loops, after "easy" it answers, and after "early" it says a word and thinks.
CHAINS = [
    ["▁circle", *pieces_of(CYCLE), "▁Hmm,"],
    ["▁early", "▁Well", "<think>", "▁Hmm,"],
    ["▁easy", *pieces_of(ANSWER), "</s>"],
    ["</think>", "▁Eleven"],
]
WORDS = sorted({piece for chain in CHAINS for piece in chain} - {*CONTROLS, *MARKERS})
PIECES = [*CONTROLS, *MARKERS, *WORDS, *(f"<0x{byte:02X}>" for byte in range(256))]

EMBEDDINGS = np.eye(len(PIECES), WIDTH, dtype=np.float32)


def output_weights(chains=CHAINS):
    weights = np.zeros_like(EMBEDDINGS)
    for chain in chains:
        for piece, following in pairwise(chain):
            weights[:, PIECES.index(piece)] = 0
            weights[PIECES.index(following), PIECES.index(piece)] = 5
    return weights


def ids_of(*pieces):
    return [PIECES.index(piece) for piece in pieces]
