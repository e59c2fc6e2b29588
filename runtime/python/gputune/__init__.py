"""Tuned GPU kernels for the arrays of NumPy, PyTorch and CuPy.

A result is of the same kind as the arrays that were passed, and on their device. Work on CUDA
arrays goes on their framework's current stream. Host arrays are copied to a device and back.
"""

import importlib
from typing import TYPE_CHECKING

from . import _core as _core
from ._contexts import devices
from ._denoising import denoise
from ._jobs import refresh
from ._kernels import Kernel, load_kernel
from ._native import Error
from ._native import version as __version__
from ._ops import conv2d, haar, inverse_haar, linear, matmul, scaled_matmul
from ._quantized import QuantizedWeight, quantize
from ._tune_kernel import tune_kernel
from ._tuning import Report, tune

__all__ = [
    "Error",
    "Kernel",
    "QuantizedWeight",
    "Report",
    "__version__",
    "conv2d",
    "denoise",
    "devices",
    "haar",
    "inverse_haar",
    "linear",
    "load_kernel",
    "matmul",
    "quantize",
    "refresh",
    "scaled_matmul",
    "tune",
    "tune_kernel",
]

if TYPE_CHECKING:
    from . import torch as torch
else:

    def __getattr__(name: str) -> object:
        """`gputune.torch` imports PyTorch, so it waits for its first use."""
        if name != "torch":
            raise AttributeError(f"module 'gputune' has no attribute {name!r}")
        return importlib.import_module("gputune.torch")
