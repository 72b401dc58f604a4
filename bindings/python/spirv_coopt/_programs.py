"""The programs and the layer that the wheel brings."""

import os
import sys
from pathlib import Path
from typing import NoReturn

NATIVE = Path(__file__).parent / "native"


def layer_path() -> Path:
    """The folder of the Vulkan layer's manifest, for VK_ADD_LAYER_PATH."""
    return NATIVE / "share/vulkan/explicit_layer.d"


def _become(name: str) -> NoReturn:
    os.execv(NATIVE / "bin" / name, [name, *sys.argv[1:]])


def optimizer() -> NoReturn:
    _become("spirv-coopt")


def bench() -> NoReturn:
    _become("spirv-coopt-bench")
