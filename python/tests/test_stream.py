import pickle

import numpy as np
import pytest
from texts import LOOP, OPENING, SENTENCE, chunks, prose

from loopbrake import LoopbrakeError, StreamGuard, load_config, trim_loop


def test_healthy_text_has_no_finding():
    with StreamGuard() as guard:
        assert not any(guard.push(chunk) for chunk in chunks(prose(2, 200_000)))
        assert (guard.bytes, guard.finding, guard.cut_off()) == (200_000, None, None)


def test_a_finding_comes_from_the_push_that_holds_its_offset():
    heard = []
    with StreamGuard(on_finding=heard.append) as guard:
        for character in LOOP:
            if (finding := guard.push(character)) is not None:
                assert finding.offset == guard.bytes
                if finding.action == "stop":
                    break
        assert guard.push("more") is guard.finding is finding
    assert [found.action for found in heard][-2:] == ["warn", "stop"]
    assert trim_loop(LOOP, finding).rstrip() == OPENING + SENTENCE.rstrip()


@pytest.mark.parametrize(
    "pieces",
    [
        [b"\xf0\x9f", bytearray(b"\x99"), memoryview(b"\x82")],
        ["\ud83d", "", b"", "\ude42"],
        ["\ud83d\ude42"],
    ],
)
def test_a_character_may_be_split_between_chunks(pieces):
    guard = StreamGuard(preset="strict")
    for piece in pieces * 3000:
        guard.push(piece)
    assert guard.finding == StreamGuard(preset="strict").push("🙂" * 3000)
    assert guard.finding.action == "stop"


def test_a_warning_clears_when_its_repetition_ends():
    guard = StreamGuard()
    warning = next(filter(None, map(guard.push, chunks(LOOP))))
    assert (warning.action, guard.finding) == ("warn", warning)
    assert guard.suspected_from is not None
    guard.push(prose(3, 3000))
    assert (guard.finding, guard.suspected_from) == (None, None)


def test_a_loop_too_short_to_stop_is_named_at_the_token_limit():
    guard = StreamGuard()
    guard.push(OPENING + SENTENCE * 20)
    assert (guard.cut_off().action, guard.cut_off().rule) == ("warn", "period")


def test_observe_mode_holds_a_stop_until_it_is_enforced():
    heard = []
    guard = StreamGuard(mode="observe", on_finding=heard.append)
    assert guard.push(LOOP) is None
    assert (heard[-1].action, heard[-1].enforced) == ("stop", False)
    guard.mode = "enforce"
    stop = guard.push("")
    assert (stop.offset, stop.enforced) == (heard[-1].offset, True)


def test_a_callback_that_raises_loses_no_stop():
    guard = StreamGuard(feedback=lambda finding: finding.rule, on_finding=lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        guard.push(LOOP)
    assert (guard.push("").action, guard.finding.feedback) == ("stop", "period")


@pytest.mark.parametrize("limit", [100, 100.0, np.int64(100)])
def test_a_limit_is_any_whole_number(limit):
    guard = StreamGuard(rules={"pass-budget": {"maxBytes": limit}})
    assert guard.push(prose(1, 200)).evidence["limitBytes"] == 100


def holding_itself():
    rules = {}
    rules["period"] = rules
    return rules


@pytest.mark.parametrize(
    ("act", "code", "cause"),
    [
        (lambda: StreamGuard().push(None), "BAD_CHUNK", "str or bytes, not None"),
        (lambda: StreamGuard(on_finding="log"), "BAD_OPTION", "on_finding must be a function"),
        (lambda: StreamGuard(onFinding=print), "BAD_OPTION", "on_finding in Python"),
        (lambda: StreamGuard(prompt=[{"role": "user"}]), "BAD_OPTION", "prompt .* type list"),
        (lambda: StreamGuard(rules=["period"]), "BAD_OPTION", "rules .* type list"),
        (lambda: StreamGuard(rules=holding_itself()), "BAD_OPTION", "period"),
        (lambda: setattr(StreamGuard(), "mode", "off"), "BAD_OPTION", 'not "off"'),
        (lambda: trim_loop("text", None), "BAD_OPTION", "a Finding, not None"),
    ],
)
def test_bad_input_is_refused_by_its_cause(act, code, cause):
    with pytest.raises(LoopbrakeError, match=cause) as caught:
        act()
    assert pickle.loads(pickle.dumps(caught.value)).code == code


def test_a_closed_guard_keeps_its_stop_and_refuses_text():
    with StreamGuard() as guard:
        stop = guard.push(LOOP)
    guard.close()
    assert guard.finding is stop
    with pytest.raises(LoopbrakeError, match="after close"):
        guard.push("more")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_config_file_is_read_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "loopbrake.json"
    rules = '{"pass-budget": {"maxBytes": 100}, "period": {"stopCopies": 1e999}, "revert": false}'
    path.write_text(
        f'{{"version": 1,\r\n"tools": {{}}, "models": {{}}, "rules": {rules}}}', encoding
    )
    assert StreamGuard(**load_config(path)).push(LOOP).rule == "pass-budget"


@pytest.mark.parametrize(
    ("content", "cause"),
    [("{\n,", "not valid JSON.*line 2"), ("[]", "must be an object"), ('{"version": 2}', "later")],
)
def test_a_bad_config_file_is_named(tmp_path, content, cause):
    (tmp_path / "mine.json").write_text(content)
    with pytest.raises(LoopbrakeError, match=rf"mine\.json: .*{cause}"):
        load_config(tmp_path / "mine.json")
