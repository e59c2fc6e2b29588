import os
import resource
import signal

import numpy as np
import pytest

GT_IO_FAILED = 8
ARRAY = np.eye(40)


def test_replacing_keeps_permissions(driver):
    path = driver.write(np.zeros(1), "out.npy")
    path.chmod(0o640)
    driver.write(ARRAY, "out.npy")
    assert path.stat().st_mode & 0o777 == 0o640
    assert np.array_equal(np.load(path), ARRAY)
    assert sorted(os.listdir(driver.folder)) == ["input", "out.npy"]


def test_links_are_followed_even_to_a_new_file(driver):
    (driver.folder / "sub").mkdir()
    (driver.folder / "sub/link.npy").symlink_to("target")
    assert driver.write(ARRAY, "sub/link.npy").is_symlink()
    assert np.array_equal(np.load(driver.folder / "sub/target"), ARRAY)


def test_failed_write_leaves_the_old_file(driver):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    (driver.folder / "out.npy").write_text("old")
    result = driver.run(driver.store(ARRAY), "out.npy", preexec_fn=limit_file_size)
    assert result.returncode == GT_IO_FAILED
    assert (driver.folder / "out.npy").read_text() == "old"
    assert sorted(os.listdir(driver.folder)) == ["input", "out.npy"]


def test_redirected_output_is_appended_to(driver):
    with open(driver.folder / "log", "a+b") as log:
        log.write(b"before")
        log.flush()
        assert driver.run(driver.store(ARRAY), "/dev/stdout", stdout=log).returncode == 0
        log.seek(0)
        assert log.read(6) == b"before"
        assert np.array_equal(np.load(log), ARRAY)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent/a.npy", "folder does not exist"), ("folder.npy", "directory"), ("loop.npy", "link")],
)
def test_bad_paths_are_refused_before_reading(driver, name, cause):
    (driver.folder / "folder.npy").mkdir()
    (driver.folder / "loop.npy").symlink_to("loop.npy")
    result = driver.run("missing", name)
    assert result.returncode == GT_IO_FAILED
    assert result.stderr.decode().startswith(name)
    assert cause in result.stderr.decode()


def test_unknown_ending(driver):
    assert "must end in .npy" in driver.refusal(ARRAY, name="out.bmp")
