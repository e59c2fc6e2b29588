"""cuBLASLt's top candidates for a product, through its C interface. Names follow cublasLt.h."""

import ctypes as c
from functools import cache

import numpy as np
from harness import Runner

CANDIDATES = 8
WORKSPACE_BYTES = 128 << 20

R_32F, R_64F, R_16F, C_32F, C_64F, R_16BF = 0, 1, 2, 4, 5, 14
COMPUTE_32F, COMPUTE_64F, COMPUTE_32F_FAST_TF32 = 68, 70, 77
MATMUL_DESC_TRANSA, MATMUL_DESC_TRANSB = 3, 4
MATMUL_DESC_EPILOGUE, MATMUL_DESC_BIAS_POINTER = 7, 8
EPILOGUE_GELU_BIAS = 36
MATRIX_LAYOUT_BATCH_COUNT, MATRIX_LAYOUT_STRIDED_BATCH_OFFSET = 5, 6
MATMUL_PREF_MAX_WORKSPACE_BYTES = 1

# The types of the elements, of the arithmetic, and of the scalars for cuBLASLt and for NumPy.
TYPES = {
    "f16": (R_16F, COMPUTE_32F, R_32F, np.float32),
    "bf16": (R_16BF, COMPUTE_32F, R_32F, np.float32),
    "f32": (R_32F, COMPUTE_32F, R_32F, np.float32),
    "split": (R_32F, COMPUTE_32F, R_32F, np.float32),  # its peer is plain f32
    "tf32": (R_32F, COMPUTE_32F_FAST_TF32, R_32F, np.float32),
    "f64": (R_64F, COMPUTE_64F, R_64F, np.float64),
    "c64": (C_32F, COMPUTE_32F, C_32F, np.complex64),
    "c128": (C_64F, COMPUTE_64F, C_64F, np.complex128),
}

POINTER = c.c_void_p
SET_ATTRIBUTE = [POINTER, c.c_int, POINTER, c.c_size_t]
SIGNATURES = {
    "Create": [POINTER],
    "MatmulDescCreate": [POINTER, c.c_int, c.c_int],
    "MatmulDescSetAttribute": SET_ATTRIBUTE,
    "MatrixLayoutCreate": [POINTER, c.c_int, c.c_uint64, c.c_uint64, c.c_int64],
    "MatrixLayoutSetAttribute": SET_ATTRIBUTE,
    "MatmulPreferenceCreate": [POINTER],
    "MatmulPreferenceSetAttribute": SET_ATTRIBUTE,
    "MatmulAlgoGetHeuristic": [POINTER] * 7 + [c.c_int, POINTER, POINTER],
    "Matmul": [POINTER] * 14 + [c.c_size_t, POINTER],
}


class HeuristicResult(c.Structure):
    _fields_ = [
        ("algo", c.c_uint64 * 8),
        ("workspace_size", c.c_size_t),
        ("state", c.c_int),
        ("waves_count", c.c_float),
        ("reserved", c.c_int * 4),
    ]


class Library:
    def __init__(self, device):
        # By this name it is the copy that PyTorch has loaded.
        self.library = c.CDLL(f"libcublasLt.so.{device.torch.version.cuda.split('.')[0]}")
        for name, arguments in SIGNATURES.items():
            getattr(self.library, "cublasLt" + name).argtypes = arguments
        self.workspace = device.empty(WORKSPACE_BYTES)
        self.handle = self.create("")
        self.preference = self.create(
            "MatmulPreference",
            attributes={MATMUL_PREF_MAX_WORKSPACE_BYTES: c.c_uint64(WORKSPACE_BYTES)},
        )

    def call(self, name, *arguments):
        status = getattr(self.library, "cublasLt" + name)(*arguments)
        if status != 0:
            raise RuntimeError(f"cublasLt{name} failed with {status}")

    def create(self, kind, *arguments, attributes=None):
        made = POINTER()
        self.call(kind + "Create", c.byref(made), *arguments)
        for name, value in (attributes or {}).items():
            self.call(kind + "SetAttribute", made, name, c.byref(value), c.sizeof(value))
        return made

    def layout(self, element, stored):
        """A dense row-major tensor is its own transpose to cuBLASLt, which is column-major."""
        batch, lines, length = stored.shape
        batched = {
            MATRIX_LAYOUT_BATCH_COUNT: c.c_int32(batch),
            MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: c.c_int64(lines * length),
        }
        shape = element, length, lines, length
        return self.create("MatrixLayout", *shape, attributes=batched if batch > 1 else None)


load = cache(Library)


def candidates(device, kind, sets, transposed, gelu_bias=None):
    """Runners for C = op(A) op(B) in column-major terms, those that launch. Each set holds A, B and
    C as dense tensors of matrices, columns and rows; `transposed` has a flag for A and for B.
    With `gelu_bias`, C is the GELU of the product plus that."""
    lt = load(device)
    element, arithmetic, scale, scalar = TYPES[kind]
    flags = zip((MATMUL_DESC_TRANSA, MATMUL_DESC_TRANSB), map(c.c_int32, transposed), strict=True)
    attributes = dict(flags)
    if gelu_bias is not None:
        attributes[MATMUL_DESC_EPILOGUE] = c.c_uint32(EPILOGUE_GELU_BIAS)
        attributes[MATMUL_DESC_BIAS_POINTER] = POINTER(gelu_bias.data_ptr())
    product = lt.create("MatmulDesc", arithmetic, scale, attributes=attributes)
    a, b, out = (lt.layout(element, stored) for stored in sets[0])
    results, count = (HeuristicResult * CANDIDATES)(), c.c_int()
    question = lt.handle, product, a, b, out, out, lt.preference
    lt.call("MatmulAlgoGetHeuristic", *question, CANDIDATES, results, c.byref(count))
    alpha, beta = np.ones(1, scalar), np.zeros(1, scalar)

    def runner(result):
        def run(i):
            at_a, at_b, at_out = (stored.data_ptr() for stored in sets[i])
            factors = alpha.ctypes.data, at_a, a, at_b, b
            outputs = beta.ctypes.data, at_out, out, at_out, out
            means = c.byref(result), lt.workspace.data_ptr(), WORKSPACE_BYTES, device.stream()
            lt.call("Matmul", lt.handle, product, *factors, *outputs, *means)

        try:
            run(0)
        except RuntimeError:
            return None
        return Runner(run)

    runners = [runner(result) for result in results[: count.value] if result.state == 0]
    return [runner for runner in runners if runner]
