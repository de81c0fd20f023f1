"""Has the Makefile build the extension. Everything else is in pyproject.toml."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

BUILT = Path("build/_native.abi3.so")


class BuildWithMake(build_ext):
    def build_extension(self, ext: Extension) -> None:
        make = shutil.which("gmake") or shutil.which("make")
        if not make:
            sys.exit("cellhash needs GNU make and a C compiler to build")
        if not Path(sysconfig.get_path("include"), "Python.h").exists():
            sys.exit("cellhash needs Python's headers to build; on Debian, install python3-dev")
        settings = [f"-j{os.cpu_count() or 1}", f"PYTHON={sys.executable}", f"EXTENSION={BUILT}"]
        environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS")}
        subprocess.run([make, *settings, "extension"], check=True, env=environment)
        destination = Path(self.get_ext_fullpath(ext.name))
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(BUILT, destination)


setup(
    ext_modules=[Extension("cellhash._native", sources=[], py_limited_api=True)],
    cmdclass={"build_ext": BuildWithMake},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
