"""The .deb, the tarball and `cmake --install`, used with nothing but what they hold."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, PRODUCT, SOURCE, check_main_job


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    kinds = "DEB;TGZ" if shutil.which("dpkg-shlibdeps") else "TGZ"
    config = BUILD / "CPackConfig.cmake"
    subprocess.run(["cpack", "--config", config, "-G", kinds, "-B", folder], check=True)
    return folder


@pytest.fixture(params=["deb", "tarball", "cmake"])
def prefix(request, packages, run, tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    if request.param == "deb":
        if not shutil.which("dpkg-shlibdeps"):
            pytest.skip("there are no Debian tools")
        (deb,) = packages.glob("*.deb")
        assert "libsqlite3" in run("dpkg-deb", "--field", deb, "Depends")
        run("dpkg-deb", "--extract", deb, root)
        return root / "usr"
    if request.param == "tarball":
        run("tar", "-xf", *packages.glob("*.tar.gz"), "-C", root, "--strip-components=1")
    else:
        run("cmake", "--install", BUILD, "--prefix", root)
    return root


def check_contents(run, prefix, libraries):
    assert (prefix / "share/man/man1/gputune.1").stat().st_size > 0
    assert (prefix / "share/bash-completion/completions/gputune.bash").stat().st_size > 0
    for library in "libgputune.so", "libgputune_tune.so", "libgputune_blas.so":
        assert f"soname: [{library}.0]" in run("readelf", "-d", libraries / library)
    for binary in prefix / "bin/gputune", *libraries.glob("*.so"):
        assert "PATH" not in run("readelf", "-d", binary)
    for file in *libraries.rglob("*.cmake"), *libraries.rglob("*.pc"):
        assert str(SOURCE) not in file.read_text() and str(BUILD) not in file.read_text()


def test_an_installation_stands_alone(run, prefix, tmp_path):
    libraries = next(prefix.rglob("libgputune.so")).parent
    examples = prefix / "share/doc/gputune/examples"
    check_contents(run, prefix, libraries)
    check_main_job(run, prefix / "bin/gputune")

    shutil.copytree(SOURCE / "tests/install/found", tmp_path / "app")
    shutil.copy(SOURCE / "tests/blas/linked.c", tmp_path / "app")
    run("cmake", "-Sapp", "-Bapp/build", f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLES={examples}")
    run("cmake", "--build", "app/build")
    for name in "host_arrays", "opencl_queue", "linked":
        assert run(f"app/build/{name}") == PRODUCT

    path = libraries / "pkgconfig"
    flags = run("pkg-config", "--cflags", "--libs", "gputune", PKG_CONFIG_PATH=path).split()
    run("cc", examples / "host_arrays.c", *flags, f"-Wl,-rpath,{libraries}")
    assert run("./a.out") == PRODUCT

    # The shortest search, however long it takes here.
    source = (examples / "tune.c").read_text().replace('"budget=10"', '"each=0.001", "budget=1e6"')
    (tmp_path / "tune.c").write_text(source)
    flags = run("pkg-config", "--cflags", "--libs", "gputune-tune", PKG_CONFIG_PATH=path).split()
    run("cc", "tune.c", *flags, f"-Wl,-rpath,{libraries}")
    assert [result["source"] for result in json.loads(run("./a.out"))["results"]] == ["tuned"] * 2
