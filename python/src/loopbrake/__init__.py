"""Notices when a language model is going in circles. The detection is all in `kernel.wasm`."""

from ._errors import LoopbrakeError
from ._findings import Finding
from ._options import Options, load_config
from ._stream import StreamGuard
from ._tokens import TokenGuard
from ._trim import trim_loop

__all__ = [
    "Finding",
    "LoopbrakeError",
    "Options",
    "StreamGuard",
    "TokenGuard",
    "load_config",
    "trim_loop",
]
