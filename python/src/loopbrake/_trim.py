"""The twin of src/stream/trim.ts. tests/test_parity.py holds the two together."""

import re

from ._errors import LoopbrakeError, bad_option, describe
from ._findings import Finding
from ._options import utf8

#: White space as JavaScript has it.
_BLANKS = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)

#: The places where text may end, the best first, and how far to look ahead for each.
_ENDS = [
    (re.compile(r"(?=[\r\n])"), 128),
    # A sentence or a line. The dot after a list item's number is neither.
    (
        re.compile(
            rf"""(?<!\n[0-9])(?<!\n[0-9][0-9])[.!?…]["'”’)\]*_]*(?=[{_BLANKS}])"""
            r"""|[。！？।؟]["”’」』）]*|(?=[\r\n])"""
        ),
        512,
    ),
    (re.compile(f"(?=[{_BLANKS}])"), 64),
    (re.compile("(?=[,;，、；])"), 64),
]

#: A sentence's last mark and its closing quotes are no longer than this.
_MARK_CHARS = 4


def _end_from(text: str, least: int) -> int:
    """The first good end of `text` at or after the index `least`, or `least` if none is near."""
    # What is kept may have an end already, with nothing but white space after it.
    visible = len(text[:least].rstrip(_BLANKS))
    start = max(visible - _MARK_CHARS, 0)
    for end, reach in _ENDS:
        for found in end.finditer(text[start : least + reach]):
            if start + found.end() >= max(visible, 1):
                return max(start + found.end(), least)
    return least


def _as_utf16(text: str) -> str:
    """Text whose indexes are JavaScript's, where a character past U+FFFF counts twice."""
    return re.sub("[\U00010000-\U0010ffff]", "xx", text)


def trim_loop(text: str, finding: Finding) -> str:
    """Cuts the loop off the text that was pushed. What is left is a prefix, with the first copy."""
    if not isinstance(text, str):
        raise LoopbrakeError("BAD_CHUNK", f"trim_loop() takes str, not {describe(text)}")
    if not isinstance(finding, Finding):
        raise bad_option("finding", "a Finding", finding)
    if finding.rule == "pass-budget":
        return text
    # With no exact period, the first copy is the line or the sentence in which the loop began.
    first_copy = utf8(text)[: finding.start + finding.evidence.get("period", 1)]
    whole = utf8(text).decode()
    # A character that the slice has split still counts as one.
    least = len(_as_utf16(whole[: len(first_copy.decode(errors="replace"))]))
    units = _end_from(_as_utf16(whole), least)
    return text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode(
        "utf-16-le", "surrogatepass"
    )
