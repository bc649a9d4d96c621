"""Holds the Python host against the JavaScript one, which must be built.

To do so on your own generations, give it gzipped JSON Lines with `text` and perhaps `prompt`:

    python python/tests/parity.py FILE...
"""

import gzip
import json
import random
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

from loopbrake import LoopbrakeError, StreamGuard, trim_loop


def javascript(command, cases=()):
    script = Path(__file__).with_name("javascript.js")
    lines = "".join(f"{json.dumps(case)}\n" for case in cases).encode()
    done = subprocess.run(
        ["node", script, command], input=lines, stdout=subprocess.PIPE, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def judge(text, options):
    """As `judge` in javascript.js, but in uneven chunks, where that pushes the text whole."""
    dice = random.Random(len(text))
    findings = []
    try:
        guard = StreamGuard(**options, on_finding=findings.append)
    except LoopbrakeError as error:
        return {"code": error.code, "message": str(error)}
    with guard:
        at = 0
        while at < len(text):
            guard.push(text[at : (at := at + dice.choice([1, 2, 4, 7, 30, 900]))])
        active = guard.finding and asdict(guard.finding)
        state = {"active": active, "suspectedFrom": guard.suspected_from, "bytes": guard.bytes}
        guard.cut_off()
    trimmed = [trim_loop(text, finding) for finding in findings]
    return {"findings": [asdict(finding) for finding in findings], **state, "trimmed": trimmed}


def compare_file(path):
    with gzip.open(path) as lines:
        rows = [json.loads(line) for line in lines]
    cases = [{"text": row["text"], "options": {"prompt": row.get("prompt") or ""}} for row in rows]
    expected = javascript("judge", cases)
    pairs = enumerate(zip(cases, expected, strict=True), start=1)
    differing = [line for line, (case, result) in pairs if judge(**case) != result]
    found = sum(len(result["findings"]) for result in expected)
    print(f"{path}: {len(rows)} rows, {found} findings, {len(differing)} differ {differing[:10]}")
    return not differing


if __name__ == "__main__":
    agreed = [compare_file(path) for path in sys.argv[1:]]
    sys.exit(0 if agreed and all(agreed) else 1)
