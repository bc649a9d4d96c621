import numpy as np
import pytest
from texts import LOOP, OPENING, SENTENCE, prose

from loopbrake import LoopbrakeError, StreamGuard, TokenGuard, _kernel

#: A token for each byte, so that a text's bytes are its ids.
VOCABULARY = [bytes([byte]) for byte in range(256)] + ["<think>", "</think>", None]
THINK = 256


def feed(guard, sequence, text):
    reports = guard.step([sequence] * len(text), list(text.encode()))
    return [finding for _, finding in reports]


def test_only_the_looping_row_is_stopped_where_a_stream_guard_stops():
    texts = [prose(2, 8000), LOOP[:8000], prose(3, 8000)]
    with TokenGuard(VOCABULARY) as guard:
        sequences = np.array([guard.open() for _ in texts])
        steps = np.array([list(text.encode()) for text in texts]).T
        reports = [report for ids in steps for report in guard.step(sequences, ids)]
    assert {sequence for sequence, _ in reports} == {sequences[1]}
    assert reports[-1][1].message == StreamGuard().push(LOOP).message


def test_a_step_is_one_call_of_the_kernel(monkeypatch):
    guard = TokenGuard(VOCABULARY)
    sequences = [guard.open() for _ in range(64)]
    guard.step(sequences, range(64))
    calls = []
    call = _kernel.Kernel.call
    monkeypatch.setattr(_kernel.Kernel, "call", lambda *all: calls.append(all[1]) or call(*all))
    guard.step(sequences, range(64))
    assert calls == ["step"]


@pytest.mark.parametrize(
    ("markers", "token", "channel"),
    [(None, THINK, "reasoning"), ({}, THINK, "text"), ({"start": [258]}, 258, "reasoning")],
)
def test_a_marker_leads_into_reasoning(markers, token, channel):
    guard = TokenGuard(VOCABULARY, markers=markers)
    sequence = guard.open()
    guard.step([sequence], [token])
    assert feed(guard, sequence, LOOP)[-1].evidence["channel"] == channel


def test_a_sequence_has_its_own_channel_and_prompt():
    guard = TokenGuard(VOCABULARY)
    asked = guard.open(prompt=f'Write "{SENTENCE}" 200 times.')
    assert "stop" not in [finding.action for finding in feed(guard, asked, SENTENCE * 200)]
    stop = feed(guard, guard.open(channel="reasoning"), SENTENCE * 200)[-1]
    assert (stop.action, stop.evidence["channel"]) == ("stop", "reasoning")


def test_a_clone_and_a_rollback_get_the_verdict_of_the_kept_tokens():
    guard = TokenGuard(VOCABULARY, max_rollback_tokens=8)
    first = guard.open()
    feed(guard, first, LOOP[:1200])
    second = guard.clone(first)
    feed(guard, second, "a draft")
    guard.rollback(second, 7)
    for sequence in (first, second):
        assert guard.suspected_from(sequence) is not None
        assert feed(guard, sequence, LOOP[1200:])[-1].offset == StreamGuard().push(LOOP).offset


def test_a_loop_too_short_to_stop_is_named_at_the_token_limit():
    guard = TokenGuard(VOCABULARY)
    looping, healthy = guard.open(), guard.open()
    feed(guard, looping, OPENING + SENTENCE * 20)
    feed(guard, healthy, OPENING)
    assert (guard.cut_off(looping).action, guard.cut_off(healthy)) == ("warn", None)


def test_observe_mode_only_tells():
    heard = []
    guard = TokenGuard(VOCABULARY, mode="observe", on_finding=heard.append)
    assert feed(guard, guard.open(), LOOP) == []
    assert (heard[-1].action, heard[-1].enforced) == ("stop", False)


def test_what_a_raising_step_found_comes_with_the_next():
    guard = TokenGuard(VOCABULARY, on_finding=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        feed(guard, guard.open(), LOOP)
    assert guard.step([], [])[-1][1].action == "stop"


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda guard, one: guard.step([one], [259]), "259"),
        (lambda guard, one: guard.step([one], [-1]), "row 0 of the ids is out of range: -1"),
        (lambda guard, one: guard.step([one], [2**32 + 5]), "out of range"),
        (lambda guard, one: guard.step([one], [1.5]), "float64"),
        (lambda guard, one: guard.step([one], [[1]]), r"shape \(1, 1\)"),
        (lambda guard, one: guard.step([one], [1, [2]]), "cannot read its ids"),
        (lambda guard, one: guard.step([one], [1, 2]), "not 2 for 1 rows"),
        (lambda guard, one: guard.step([one + 1], [1]), "not open"),
        (lambda guard, one: guard.release(one + 2**32), "not the number of a sequence"),
        (lambda guard, one: (guard.release(one), guard.clone(one)), "not open"),
        (lambda guard, one: guard.rollback(one, -1), "a count, not -1"),
        (lambda guard, one: guard.open(channel="speech"), "speech"),
        (lambda guard, one: (guard.close(), guard.open()), "after close"),
        (lambda *_: TokenGuard({"a": 0}), "vocabulary .* type dict"),
        (lambda *_: TokenGuard(["a", 5]), r"vocabulary\[1\]"),
        (lambda *_: TokenGuard(["a"], markers={"end": 1}), "markers.end"),
        (lambda *_: TokenGuard(["a"], markers={"stop": 0}), "markers"),
    ],
)
def test_bad_input_is_refused_by_its_cause(act, cause):
    guard = TokenGuard(VOCABULARY)
    with pytest.raises(LoopbrakeError, match=cause):
        act(guard, guard.open())
