"""The flattened cores as Clang sees them. GPU drivers' compilers are built on it."""

import re
import shutil
import subprocess

import pytest

from cellhash.names import ALGORITHMS
from conftest import missing


def clang(*arguments):
    if not shutil.which("clang"):
        missing("no clang")
    command = ["clang", "-cl-std=CL1.2", "-DCELLHASH_TABLE_KB=32", *arguments]
    return subprocess.check_output(command, text=True)


def test_every_core_is_strict_opencl_c_1_2(root):
    sources = {root / f"build/gpu/{row.core}.cl" for row in ALGORITHMS.values()}
    warnings = ["-Werror", "-pedantic", "-Wno-constant-logical-operand"]
    assert clang("--target=spir64", "-fsyntax-only", *warnings, *sources) == ""


def test_nvidias_driver_gets_its_byte_permutation(root):
    options = ["--target=nvptx64-nvidia-nvcl", "-D__NV_CL_C_VERSION=120", "-w", "-S", "-o", "-"]
    assert re.search(
        r"prmt\.b32 %r\d+, %r\d+, %r\d+, %r\d+;", clang(*options, root / "build/gpu/fugue2.cl")
    )


@pytest.mark.parametrize("core", ["sha256", "keccak136", "groestl8_r3"])
def test_no_array_of_a_compression_function_stays_in_memory(root, core):
    options = ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-O3", "-w", "-S", "-emit-llvm"]
    code = clang(*options, "-o", "-", root / f"build/gpu/{core}.cl")
    (function,) = re.findall(r"(?ms)^define [^\n]*_compress\(.*?^}", code)
    assert "alloca [" not in function
