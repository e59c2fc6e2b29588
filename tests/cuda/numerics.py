"""Inputs and a yardstick for the tests of accuracy."""

import numpy as np


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape)


def powers(most, *shape):
    return 2.0 ** np.random.default_rng(shape).integers(-most, most + 1, shape)


def plain_f32(a, b):
    """A chain of fused multiply-adds."""
    sums = np.zeros((len(a), b.shape[1]), np.float32)
    for column, row in zip(a.T.astype(np.float64), b, strict=True):
        sums = (sums + np.outer(column, row)).astype(np.float32)
    return sums
