"""PyTorch's tensors on the CPU."""

import kinds
import pytest
from cases import *  # noqa: F403
from quantized_cases import *  # noqa: F403
from torch_cases import *  # noqa: F403
from torch_cases import torch


@pytest.fixture
def kind():
    return kinds.PyTorch(torch, "cpu")
