"""The Cython extensions. All other metadata is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("NX_NEO_BOUNDSCHECK") == "1"
BUILD = "build/checked" if CHECKED else "build/unchecked"
# Cython's own support code, which every extension would otherwise compile again.
SHARED = "nx_neo._cyutility"
JOBS = os.cpu_count() or 1

# Fused multiply-add rounds differently, which would make results depend on the processor.
FLAGS = ["-O1" if CHECKED else "-O3", "-ffp-contract=off"]
if "CFLAGS" not in os.environ:
    FLAGS.append("-g0")  # debug symbols slow the build


def extension(name: str, sources: list[str]) -> Extension:
    """Describe one compiled module."""
    return Extension(name, sources, extra_compile_args=[] if sys.platform == "win32" else FLAGS)


class BuildExtensions(build_ext):
    """Generates C only when it is to be compiled, which keeps it out of the sdist."""

    def build_extensions(self) -> None:
        """Translate and compile whatever has changed, on all CPUs."""
        translated = cythonize(
            self.extensions,
            build_dir=BUILD,
            force=self.force,
            nthreads=JOBS,
            shared_utility_qualified_name=SHARED,
            compiler_directives={
                "language_level": 3,
                "boundscheck": CHECKED,
                "initializedcheck": CHECKED,
                "wraparound": False,
                "cdivision": True,
                "freethreading_compatible": True,
            },
        )
        sources = {module.name: module.sources for module in translated}
        for module in self.extensions:
            module.sources = sources[module.name]
        self.parallel = self.parallel or JOBS
        super().build_extensions()

    def copy_extensions_to_source(self) -> None:
        """Replace even newer modules, which may be those of the other kind of build."""
        self.force = True
        super().copy_extensions_to_source()


if __name__ == "__main__":  # Cython's worker processes may import this file
    kernels = [
        extension(".".join(path.with_suffix("").parts), [path.as_posix()])
        for path in sorted(Path("nx_neo").rglob("*.pyx"))
    ]
    setup(
        ext_modules=[extension(SHARED, []), *kernels],
        cmdclass={"build_ext": BuildExtensions},
        options={"build": {"build_base": BUILD}},
    )
