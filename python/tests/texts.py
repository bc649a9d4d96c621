"""Made-up text for the tests."""

import random

SENTENCE = "Let me count the jars once more to be sure. "


def prose(seed, length):
    """Sentences that do not repeat."""
    dice = random.Random(seed)
    words = ["".join(dice.choices("etaoinshrdlu", k=dice.randint(2, 8))) for _ in range(2000)]
    text = ""
    while len(text) < length:
        text += " ".join(dice.choices(words, k=dice.randint(5, 15))) + ". "
    return text[:length]


OPENING = prose(1, 300) + "\n"
LOOP = OPENING + SENTENCE * 500


def chunks(text, size=4):
    return [text[at : at + size] for at in range(0, len(text), size)]
