import io
import struct

import numpy as np
import pytest


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version)
    return file.getvalue()


def with_shape(shape, data=b""):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


@pytest.mark.parametrize(
    "code", ["b1", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8"]
)
def test_every_element_in_either_order(driver, code):
    array = (np.arange(24).reshape(2, 3, 4) - (0 if code[0] == "u" else 7)).astype(code)
    driver.expect(array, array)
    driver.expect(np.asfortranarray(array.astype(">" + code)), array)
    driver.expect(array, array.astype("f8"), "f64")


@pytest.mark.parametrize("shape", [(), (0,), (5,), (3, 0, 2), (1, 2) * 4])
def test_shapes_are_written_as_version_1(driver, shape):
    array = np.full(shape, 2.5, np.float32)
    assert driver.write(array, "out.npy").read_bytes()[:8] == b"\x93NUMPY\1\0"
    driver.expect(array, array)


@pytest.mark.parametrize("version", [(2, 0), (3, 0)])
def test_later_versions(driver, version):
    driver.expect(saved(np.eye(3), version), np.eye(3))


def test_python_2_shape(driver):
    driver.expect(with_shape("(1L, 2L)", bytes(8)), np.zeros((1, 2), np.float32))


def test_every_half_converts_exactly(driver):
    halves = np.arange(65536).astype(np.uint16).view(np.float16)
    driver.expect(halves, halves.astype(np.float32), "f32")


def test_i32_takes_only_what_fits(driver):
    ends = np.array([-(2**31), 2**31 - 1])
    driver.expect(ends, ends.astype(np.int32), "i32")
    for value in (2**31, -(2**31) - 1, 0.5, float("nan")):
        assert f"{value} (element 1)" in driver.refusal(np.array([0, value]), "i32")


def test_pipes(driver):
    array = np.arange(100000.0)
    result = driver.run("/dev/stdin", "/dev/stdout", input=saved(array))
    np.testing.assert_array_equal(np.load(io.BytesIO(result.stdout)), array)
    result = driver.run("/dev/stdin", "out.npy", input=with_shape("(50000000000,)"))
    assert b"truncated" in result.stderr


REFUSALS = [
    (saved(np.zeros(2, np.clongdouble)), "64 bits a part"),
    (saved(np.array([{}])), "Python objects"),
    (saved(np.array(["a"])), "strings"),
    (saved(np.zeros(2, "i4,f4")), "structured"),
    (saved(np.zeros((1,) * 9)), "more than 8 axes"),
    (saved(np.eye(3))[:-1], "3x3 takes 72 bytes, but 71"),
    (saved(np.eye(3))[:30], "truncated within"),
    (saved(np.eye(3)) * 2, "more data follows"),
    (b"\x93NUMPY\4\0" + bytes(8), "version 4"),
    (with_shape("(-1,)"), "header is damaged"),
    (with_shape("(4294967296, 4294967296)"), "beyond the limit"),
    (with_shape(f"(0, {10**30})"), "beyond the limit"),
    (with_shape("(100000, 100000)"), "truncated"),
    (b"", "is empty"),
    (bytes(range(256)), "is not a .npy file"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSALS, ids=[cause for _, cause in REFUSALS])
def test_refusals(driver, content, cause):
    assert cause in driver.refusal(content)


def test_npz_is_named(driver):
    file = io.BytesIO()
    np.savez(file, a=np.eye(2))
    assert ".npz" in driver.refusal(file.getvalue())


def test_unreadable_inputs(driver):
    for path, cause in [("missing", b"No such"), (".", b"directory"), ("a/" * 400, b"No such")]:
        result = driver.run(path, "out.npy")
        assert result.returncode == 1
        assert cause in result.stderr
