"""The kinds of arrays that the tests run on. `put` keeps a NumPy view's offset and strides."""

import numpy as np


def locate(view):
    """All the memory that the view is part of, and its offset and strides there, in elements."""
    base = view
    while getattr(base, "base", None) is not None:
        base = base.base
    offset = (view.ctypes.data - base.ctypes.data) // view.itemsize if view.size else 0
    return base.ravel("K"), offset, tuple(stride // view.itemsize for stride in view.strides)


class NumPy:
    array_type = np.ndarray

    def put(self, view):
        return view

    def get(self, array):
        return array


class PyTorch:
    def __init__(self, torch, device):
        self.torch, self.device, self.array_type = torch, device, torch.Tensor

    def put(self, view):
        if min(view.strides, default=0) < 0:  # which PyTorch does not have
            view = view.copy()
        memory, offset, strides = locate(view)
        return self.torch.tensor(memory, device=self.device).as_strided(view.shape, strides, offset)

    def get(self, array):
        return array.cpu().numpy()


class CuPy:
    def __init__(self, cupy):
        self.cupy, self.array_type = cupy, cupy.ndarray

    def put(self, view):
        if view.size == 0:
            return self.cupy.empty(view.shape, view.dtype)
        memory, offset, _ = locate(view)
        rest = self.cupy.asarray(memory)[offset:]
        return self.cupy.lib.stride_tricks.as_strided(rest, view.shape, view.strides)

    def get(self, array):
        return array.get()
