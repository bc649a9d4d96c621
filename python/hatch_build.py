"""Puts the kernel and the licence into a wheel or a source archive, building the kernel first."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = Path(__file__).resolve().parent / "src" / "loopbrake"
CHECKOUT = PACKAGE.parents[2]


def build_kernel() -> Path:
    npm = shutil.which("npm")
    if npm is None:
        raise RuntimeError(
            "Building loopbrake from source needs Node 20.19 or later, and npm is not on PATH. "
            "A wheel that was built elsewhere installs without Node."
        )
    if not (CHECKOUT / "node_modules" / "assemblyscript").exists():
        subprocess.run([npm, "ci", "--ignore-scripts", "--include=dev"], cwd=CHECKOUT, check=True)
    subprocess.run([npm, "run", "build:kernel"], cwd=CHECKOUT, check=True)
    return CHECKOUT / "build" / "kernel.wasm"


class KernelHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A source archive has both files already, and no checkout around it.
        if not (Path(self.root) / "PKG-INFO").exists():
            shutil.copy(build_kernel(), PACKAGE)
            shutil.copy(CHECKOUT / "LICENSE", PACKAGE)
        build_data["artifacts"] += ["kernel.wasm", "LICENSE"]
