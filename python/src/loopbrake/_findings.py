from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """What a rule saw, with the same fields as in JavaScript (docs/api.md)."""

    action: Literal["warn", "stop"]
    rule: str
    #: A sentence for a person.
    message: str
    #: A sentence or two for the model.
    feedback: str
    evidence: dict[str, Any]
    #: False for what observe mode would have done.
    enforced: bool

    @property
    def start(self) -> int:
        """The UTF-8 byte at which the repetition began."""
        return int(self.evidence["start"])

    @property
    def offset(self) -> int:
        """The count of UTF-8 bytes at which the rule was met."""
        return int(self.evidence["offset"])
