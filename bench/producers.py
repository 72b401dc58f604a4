"""Compiles bench/producers with IREE and Slang, optimizes the modules, and prints a table.

tools/dev/test/producers runs this with both compilers installed and the project's programs on PATH.
"""

import argparse
import ctypes
import importlib.metadata
import json
import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).parent / "producers"
COLUMNS = {
    "matrix_variables": "Matrix variables",
    "matrix_loads": "Loads",
    "loop_matrix_loads": "Loads in loops",
    "multiply_adds": "Multiply-adds",
}


class Slang:
    """slangc's command line, through the library that slangpy ships in its place."""

    def __init__(self) -> None:
        folder = Path(str(importlib.metadata.distribution("slangpy").locate_file("slangpy")))
        self.library = ctypes.CDLL(str(next(folder.glob("libslang-compiler.so*"))))
        self.library.spCreateSession.restype = ctypes.c_void_p
        self.library.spCreateCompileRequest.restype = ctypes.c_void_p
        self.library.spGetDiagnosticOutput.restype = ctypes.c_char_p
        self.library.spGetCompileRequestCode.restype = ctypes.c_void_p
        self.session = ctypes.c_void_p(self.library.spCreateSession(None))

    def compile(self, *arguments: str) -> bytes:
        request = ctypes.c_void_p(self.library.spCreateCompileRequest(self.session))
        words = (ctypes.c_char_p * len(arguments))(*(word.encode() for word in arguments))
        if (
            self.library.spProcessCommandLineArguments(request, words, len(words)) < 0
            or self.library.spCompile(request) < 0
        ):
            sys.exit(self.library.spGetDiagnosticOutput(request).decode(errors="replace"))
        size = ctypes.c_size_t()
        code = self.library.spGetCompileRequestCode(request, ctypes.byref(size))
        return ctypes.string_at(code, size.value)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def compile_with_iree(folder: Path) -> None:
    for gpu in ("rdna3", "ampere"):
        for source in sorted(SOURCES.glob("*.mlir")):
            dump = folder / f"{gpu}-{source.stem}"
            done = run(
                Path(sys.executable).parent / "iree-compile",
                "--iree-hal-target-device=vulkan",
                f"--iree-vulkan-target={gpu}",
                f"--iree-hal-dump-executable-binaries-to={dump}",
                f"-o={dump}.vmfb",
                source,
            )
            if done.returncode != 0:
                sys.exit(done.stderr)
            for module in dump.glob("*.spv"):
                _, function, _, number, *_ = module.stem.split("_")
                if b"SPV_KHR_cooperative_matrix" in module.read_bytes():
                    module.rename(folder / f"iree-{gpu}-{function}-{number}.spv")


def compile_with_slang(folder: Path) -> None:
    slang = Slang()
    for entry in ("gemm", "attention"):
        for level in ("O0", "O2"):
            # Lavapipe runs tiles of 8, in subgroups of 8.
            for suffix, tile, lanes in (("", 16, 32), (".small", 8, 8)):
                code = slang.compile(
                    *(str(SOURCES / "kernels.slang"), "-target", "spirv", "-entry", entry),
                    *(f"-{level}", f"-DTILE={tile}", f"-DLANES={lanes}"),
                )
                (folder / f"slang-{entry}-{level}.spv{suffix}").write_bytes(code)


def declares_glsl450(module: Path) -> bool:
    return " GLSL450\n" in run("spirv-dis", module).stdout


def report(module: Path) -> bool:
    """Prints the module's row, and returns whether the optimizer handled it."""
    output = module.with_suffix(".optimized")
    done = run("spirv-coopt", "--target=unlimited", "--stats=json", module, "-o", output)
    if done.returncode != 0:
        print(f"{module}: {done.stderr}", file=sys.stderr)
        return False
    statistics = json.loads(done.stdout)["modules"][0]["statistics"]
    cells = [f"{statistics['before'][key]} → {statistics['after'][key]}" for key in COLUMNS]

    # The validator stops at the GLSL450 memory model, which IREE declares beside matrices.
    is_glsl450 = declares_glsl450(module)
    checked = output
    if is_glsl450:
        checked = module.with_suffix(".upgraded")
        run("spirv-opt", "--skip-validation", "--upgrade-memory-model", output, "-o", checked)
    good = run("spirv-val", checked).returncode == 0 and declares_glsl450(output) == is_glsl450
    note = "valid" if good else "INVALID"
    if is_glsl450:
        note += " but for its memory model, which it keeps"
    if (small := module.with_suffix(".spv.small")).exists():
        launch = ["--device=lavapipe", "--push=32,32", "--groups=2,1", "--seconds=0"]
        done = run("spirv-coopt-bench", "compare", small, "--target=unlimited", *launch)
        equal = done.returncode == 0
        note += "; equal bytes on lavapipe" if equal else "; FAILED on lavapipe"
        good &= equal
        if not equal:
            print(done.stdout, done.stderr, file=sys.stderr)
    print(f"| {module.stem} | {' | '.join(cells)} | {note} |")
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the modules go")
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    compile_with_iree(folder)
    compile_with_slang(folder)
    print(f"| Module | {' | '.join(COLUMNS.values())} | Result |")
    print(f"|---|{'--:|' * len(COLUMNS)}---|")
    handled = [report(module) for module in sorted(folder.glob("*.spv"))]
    return int(not all(handled))


if __name__ == "__main__":
    sys.exit(main())
