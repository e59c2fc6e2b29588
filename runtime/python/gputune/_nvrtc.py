"""Finding the NVRTC that NVIDIA's wheels bring, as PyTorch and CuPy install them."""

import os
from importlib.machinery import PathFinder
from pathlib import Path

VARIABLE = "GPUTUNE_NVRTC_PATH"


def announce() -> None:
    """Names their folders in the environment, so that the tuner's workers learn of them too."""
    nvidia = PathFinder.find_spec("nvidia")
    roots = nvidia and nvidia.submodule_search_locations or []
    found = (file for root in roots for file in sorted(Path(root).glob("*/lib/libnvrtc.so.*")))
    folders = [*os.environ.get(VARIABLE, "").split(":"), *(str(f.parent.absolute()) for f in found)]
    if joined := ":".join(dict.fromkeys(filter(None, folders))):
        os.environ[VARIABLE] = joined
