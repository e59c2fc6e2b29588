"""The fake itself: what it computes, and which mistakes it catches."""

import json
import struct
from ctypes import byref, c_size_t

import pytest
from conftest import POISON, CudaError


def bits(number):
    return struct.unpack("I", struct.pack("f", number))[0]


def test_a_missing_barrier_gives_a_wrong_result(cuda):
    body = "shared[t] = t; {} data[t] = shared[63 - t];"
    assert cuda.run(body.format("__syncthreads();"), [0] * 64, 64) == list(range(63, -1, -1))
    assert cuda.run(body.format(""), [0] * 64, 64).count(POISON) == 32


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("data[32] = 1;", "700: a stray store"),
        ("data[-1] = 1;", "700: a stray store"),
        ("data[0] = data[64];", "700: a stray access"),
        ("shared[256] = 1;", "700: .*outside its shared memory|700: a stray access"),
        ("*(uint4 *)(data + 1) = *(uint4 *)data;", "716: a misaligned"),
        ('asm volatile("bar.sync 1, 256;");', "719: deadlock.*bar.sync, line 4"),
        ('asm volatile("setmaxnreg.dec.sync.aligned.u32 20;");', "715: .*to 20"),
        ('asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(base));', "719: no mbarrier"),
    ],
)
def test_a_fault_lasts(cuda, body, error):
    with pytest.raises(CudaError, match=error):
        cuda.run(body, [0] * 32, 128)
    with pytest.raises(CudaError, match=error):
        cuda.call("cuCtxSynchronize")


def test_registers_must_fit(cuda):
    body = """if (t < 128) asm volatile("setmaxnreg.dec.sync.aligned.u32 48;");
              else asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");"""
    with pytest.raises(CudaError, match="deadlock.*setmaxnreg.inc"):
        cuda.run(body, [0], 384)


@pytest.mark.parametrize(
    ("code", "arch", "error"),
    [
        ("frobnicate.b32;", "90a", "unknown PTX instruction: frobnicate.b32"),
        ("wgmma.fence.sync.aligned;", "90", "lacks the PTX instruction: wgmma.fence"),
        ("bar.sync;", "90a", "wrong number of operands: bar.sync"),
    ],
)
def test_bad_ptx_does_not_compile(cuda, code, arch, error):
    with pytest.raises(CudaError, match=error):
        cuda.kernel(f'asm volatile("{code}");', arch=arch)


def test_threads_exchange_values(cuda):
    body = """data += 5 * t;
        data[0] = __shfl_xor_sync(~0U, t, 5);
        data[1] = __shfl_down_sync(~0U, (double)t, 3, 8);
        data[2] = __ballot_sync(~0U, t % 3 == 0);
        data[3] = __syncthreads_or(t == 40) + 2 * __any_sync(~0U, t == 40);
        shared[t] = t;
        asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64));
        data[4] = shared[t ^ 32];"""
    expected = []
    for t in range(128):
        ballot = sum(1 << lane for lane in range(32) if (t // 32 * 32 + lane) % 3 == 0)
        expected += [t ^ 5, t + 3 if t % 8 < 5 else t, ballot, 1 + 2 * (t // 32 == 1), t ^ 32]
    assert cuda.run(body, [0] * 640, 128) == expected


WAIT_AT_BARRIER = """
    if (t == 0) asm volatile("mbarrier.init.shared::cta.b64 [%0], 32;" ::"r"(base + 512));
    __syncthreads();
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0+512];" ::"r"(base));
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%0], 0; }"
                 ::"r"(base + 512));"""


@pytest.mark.parametrize(
    ("size", "wait"),
    [(4, 'asm volatile("cp.async.wait_all;");'), (8, WAIT_AT_BARRIER), (16, WAIT_AT_BARRIER)],
)
def test_a_copy_lands_at_its_wait(cuda, size, wait):
    body = f"""asm volatile("cp.async.ca.shared.global [%0], [%1], {size}, %2;"
                            ::"r"(base + 16 * t), "l"(data + 4 * t), "r"(t % 2 * 4));
        unsigned early = shared[4 * t];
        {wait}
        for (int i = 0; i < 3; i++) data[4 * t + i] = shared[4 * t + i];
        data[4 * t + 3] = early;"""
    expected = []
    for t in range(32):
        expected += [t % 2 * 4 * t] + [0 if size > 4 * i else POISON for i in (1, 2)] + [POISON]
    assert cuda.run(body, range(128)) == expected


def test_ldmatrix_transposes(cuda):
    body = """for (int i = 0; i < 8; i++) ((unsigned short *)shared)[8 * t + i] = 8 * t + i;
        __syncwarp();
        data += 4 * t;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
            : "=r"(data[0]), "=r"(data[1]), "=r"(data[2]), "=r"(data[3]) : "r"(base + 16 * t));"""
    firsts = [64 * square + 16 * (t % 4) + t // 4 for t in range(32) for square in range(4)]
    assert cuda.run(body, [0] * 128) == [first | first + 8 << 16 for first in firsts]


def test_tf32_rounds_to_even_or_away(cuda):
    body = """asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(data[0]) : "f"(1 + 0x1p-11f));
              asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(data[1]) : "f"(1 + 0x1p-11f));"""
    assert cuda.run(body, [0, 0]) == [bits(1), bits(1 + 2**-10)]


def test_tensor_cores_truncate(cuda):
    body = """float s[4] = {0x1p26f, -0x1p26f, 0, 0};
        asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4},"
            "{%5,%5}, {%0,%1,%2,%3};" : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
            : "r"(__float_as_uint(1.f) | 0x1FFF), "r"(__float_as_uint(.875f)));
        memcpy(data, s, 12);"""
    assert cuda.run(body, [0] * 3) == [bits(2**26), bits(-(2**26) + 8), bits(7)]


@pytest.mark.parametrize("a", ["%12", "{%14,%14,%14,%14}"])
def test_wgmma_writes_at_its_wait(cuda, a):
    """A is all ones, and line j of B is all j."""
    names = ",".join(f"%{i}" for i in range(12))
    sums = ", ".join(f'"+f"(s[{i}])' for i in range(12))
    body = f"""for (int i = t; i < 88 * 32; i += 128)
            shared[i] = __float_as_uint(i < 64 * 32 ? 1 : i / 32 - 64);
        __syncthreads();
        float s[12] = {{}};
        unsigned long a = base >> 4 | 64UL << 32 | 1UL << 62;
        asm volatile("wgmma.fence.sync.aligned;"
            "wgmma.mma_async.sync.aligned.m64n24k8.f32.tf32.tf32 {{{names}}}, {a}, %13, 1, 1, 1;"
            "wgmma.commit_group.sync.aligned;"
            : {sums} : "l"(a), "l"(a + 512), "r"(__float_as_uint(1)));
        data[13 * t] = s[11];
        asm volatile("wgmma.wait_group.sync.aligned 0;");
        for (int i = 0; i < 12; i++) data[13 * t + 1 + i] = s[i];"""
    expected = []
    for t in range(128):
        expected += [0] + [8 * (i // 4 * 8 + t % 4 * 2 + i % 2) for i in range(12)]
    assert cuda.run(body, [0] * 13 * 128, 128, 88 * 128) == expected


def test_launch_limits(cuda, monkeypatch):
    kernel, data = cuda.kernel("data[t]++;"), cuda.upload([0] * 32)
    for excess in ({"threads": 33}, {"shared_bytes": 49153}):
        with pytest.raises(CudaError, match="^1:"):
            cuda.launch(kernel, data, **excess)
    cuda.call("cuFuncSetAttribute", kernel, 8, 49153)
    cuda.launch(kernel, data, shared_bytes=49153)
    assert cuda.count("launches") == 1
    monkeypatch.setenv("FAKE_CUDA_ARCH", "100")
    with pytest.raises(CudaError, match="^209:"):
        cuda.kernel("")


def test_a_graph_keeps_its_arguments(cuda):
    kernel, data = cuda.kernel("data[t]++;"), cuda.upload([0] * 32)
    stream, graph, argument = cuda.create("cuStreamCreate", 1), type(data)(), type(data)(data.value)
    cuda.call("cuStreamBeginCapture_v2", stream, 1)
    cuda.launch(kernel, argument, stream=stream)
    argument.value = None
    cuda.call("cuStreamEndCapture", stream, byref(graph))
    replay = cuda.create("cuGraphInstantiateWithFlags", graph, c_size_t(0))
    for _ in range(2):
        cuda.call("cuGraphLaunch", replay, stream)
    assert cuda.download(data, 32) == [2] * 32

    cuda.call("cuStreamBeginCapture_v2", stream, 1)
    with pytest.raises(CudaError, match="^900:"):
        cuda.upload([0])
    with pytest.raises(CudaError, match="^901:"):
        cuda.call("cuStreamEndCapture", stream, byref(graph))


def test_memory_needs_its_context_and_has_a_limit(cuda, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_MEMORY", "12")
    data = cuda.upload([1, 2])
    with pytest.raises(CudaError, match="^2:"):
        cuda.upload([3, 4])
    other = cuda.create("cuCtxCreate_v2", 0, 0)
    with pytest.raises(CudaError, match="^1:"):
        cuda.download(data, 2)
    cuda.call("cuCtxDestroy_v2", other)
    cuda.create("cuCtxPopCurrent_v2")
    with pytest.raises(CudaError, match="^201:"):
        cuda.download(data, 2)
    assert (cuda.count("contexts"), cuda.count("bytes")) == (1, 8)
    cuda.call("cuDevicePrimaryCtxRelease_v2", 0)
    assert (cuda.count("contexts"), cuda.count("bytes")) == (0, 0)


def test_the_chosen_call_fails(cuda, monkeypatch):
    monkeypatch.setenv("FAKE_CUDA_FAIL", "cuInit:9:3,cuMemAlloc_v2:2:2")
    cuda.upload([0])
    with pytest.raises(CudaError, match="^2:"):
        cuda.upload([0])
    cuda.upload([0])
    assert cuda.count("allocations") == 2


def test_counts_are_reported_at_exit(gputune, tmp_path):
    report = tmp_path / "alive"
    gputune("show", "--op=matmul", "--size=8", FAKE_CUDA_REPORT=report)
    counts = json.loads(report.read_text())
    assert counts["pid"] > 0 and counts["contexts"] == counts["launches"] == 0
