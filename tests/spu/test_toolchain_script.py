"""What the toolchain's script refuses. CI runs the build itself."""

import subprocess

import pytest


def make_toolchain(root, prefix, folder):
    command = ["make", "-s", "toolchain", f"TOOLCHAIN={prefix}", f"TARBALLS={folder}"]
    return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)


def test_a_folder_that_is_not_there(root, tmp_path):
    done = make_toolchain(root, tmp_path / "prefix", tmp_path / "nowhere")
    assert done.returncode
    assert "nowhere is not a folder" in done.stderr


@pytest.mark.usefixtures("spu_cc")  # whoever has one has what building it needs
def test_a_tarball_that_is_missing_or_altered(root, tmp_path):
    assert (
        "binutils-2.40.tar.xz is missing" in make_toolchain(root, tmp_path / "p", tmp_path).stderr
    )
    (tmp_path / "binutils-2.40.tar.xz").write_text("something else")
    done = make_toolchain(root, tmp_path / "p", tmp_path)
    assert done.returncode
    assert "0f8a4c27" in done.stderr
    assert not (tmp_path / "p/complete").exists()
