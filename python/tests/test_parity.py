import random
from dataclasses import asdict

from parity import javascript, judge
from texts import chunks

from loopbrake import TokenGuard

CASES = javascript("cases")


def test_streams_get_the_same_findings_and_the_same_trimmed_text():
    expected = javascript("judge", CASES)
    for case, result in zip(CASES, expected, strict=True):
        assert judge(**case) == result
    findings = [finding for result in expected for finding in result["findings"]]
    assert {finding["action"] for finding in findings} == {"warn", "stop"}
    assert {finding["rule"] for finding in findings} >= {
        "period",
        "drift",
        "counter",
        "pass-budget",
    }


def test_token_ids_get_the_same_findings():
    dice = random.Random(1)
    cases = []
    for case in CASES[::5]:
        tokens = chunks(case["text"], 5)
        for marker in ("<think>", "</think>"):
            tokens.insert(dice.randrange(len(tokens) // 2), marker)
        id_of = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
        ids = [id_of[token] for token in tokens]
        cases.append({"vocabulary": list(id_of), "ids": ids, "options": case["options"]})

    expected = [result["findings"] for result in javascript("judge", cases)]
    for case, findings in zip(cases, expected, strict=True):
        with TokenGuard(case["vocabulary"], **case["options"]) as guard:
            sequence = guard.open()
            steps = [guard.step([sequence] * len(ids), ids) for ids in chunks(case["ids"], 50)]
        for finding in findings:
            finding["evidence"]["sequence"] = sequence
        assert [asdict(finding) for step in steps for _, finding in step] == findings
    assert sum(map(len, expected)) > len(cases) / 2


def test_bad_options_get_the_same_errors():
    refused = [
        {"preset": "gentle"},
        {"presets": "strict"},
        {"version": 2},
        {"mode": "watch"},
        {"channel": "speech"},
        {"redact": 1},
        {"prompt": 5},
        {"rules": "none"},
        {"rules": {"perod": False}},
        {"rules": {"period": True}},
        {"rules": {"period": {"copies": 3}}},
        {"rules": {"period": {"stopCopies": -1}}},
        {"rules": {"period": {"stopCopies": 2.5}}},
        {"rules": {"period": {"stopCopies": "4"}}},
        {"rules": {"pass-budget": {"maxBytes": {"speech": 9}}}},
    ]
    cases = [{"text": "", "options": options} for options in refused]
    for case, error in zip(cases, javascript("judge", cases), strict=True):
        assert error["code"] == "BAD_OPTION"
        assert judge(**case) == error
