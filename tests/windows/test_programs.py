"""Holds the Windows programs, run by wine64, against the Linux ones.

COOPT_WINDOWS_BUILD is the build of the former, COOPT_WINDOWS_LOADER is Khronos' vulkan-1.dll, and
COOPT_EXECUTABLE is Linux's spirv-coopt.
"""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
KERNELS = ROOT / "bench/cubecl/kernels"
ATTENTION = (KERNELS / "attention.spv").read_bytes()
BUILD = Path(os.environ["COOPT_WINDOWS_BUILD"])
ODD = "größe 行列"


def on_linux(*arguments):
    command = [os.environ["COOPT_EXECUTABLE"], *arguments]
    return subprocess.run(command, input=ATTENTION, capture_output=True, check=True).stdout


def reg(*arguments):
    subprocess.run(["wine64", "reg", *arguments], check=True, capture_output=True)


def environment(variables):
    """Wine hands on a variable of Vulkan's only under a prefix."""
    names = {name: "WINE" + name if name.startswith("VK_") else name for name in variables}
    return os.environ | {names[name]: value for name, value in variables.items()}


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class ProgramsTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.scratch = Path(scratch.name)
        cls.bin = shutil.copytree(BUILD / "bin", cls.scratch / ODD / "bin")
        shutil.copy(os.environ["COOPT_WINDOWS_LOADER"], cls.bin)
        cls.expected = on_linux("-", "-o", "-")

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix=ODD, dir=self.bin.parent))
        self.input = self.folder / f"{ODD}.spv"
        self.input.write_bytes(ATTENTION)

    def run_program(self, name, *arguments, status=0, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
        if "stdin" not in options:
            options.setdefault("input", b"")
        command = ["wine64", self.bin / f"{name}.exe", *arguments]
        done = subprocess.run(command, cwd=self.folder, check=False, timeout=300, **options)
        self.assertEqual(done.returncode, status, done.stderr.decode())
        return done

    def optimize(self, *arguments, **options):
        return self.run_program("spirv-coopt", *arguments, **options)

    def bench(self, *arguments, **options):
        return self.run_program("spirv-coopt-bench", *arguments, **options)

    def test_the_version_is_the_same(self):
        self.assertEqual(self.optimize("--version").stdout, on_linux("--version"))

    def test_paths_hold_spaces_and_any_letters(self):
        self.assertNotEqual(self.expected, ATTENTION)
        self.optimize(windows_path(self.input), "-o", f"out {ODD}\\")
        self.assertEqual((self.folder / f"out {ODD}" / self.input.name).read_bytes(), self.expected)
        self.optimize(self.input.name, "-o", self.input.name)
        self.assertEqual(self.input.read_bytes(), self.expected)
        self.assertEqual(len(list(self.folder.iterdir())), 2)

    def test_standard_streams_are_binary(self):
        for byte in b"\n\r\x1a":
            self.assertIn(byte, self.expected)
        self.assertEqual(self.optimize("-", "-o", "-", input=ATTENTION).stdout, self.expected)
        output = self.folder / "out.spv"
        with self.input.open("rb") as source, output.open("wb") as destination:
            self.optimize("-", "-o", "-", stdin=source, stdout=destination)
        self.assertEqual(output.read_bytes(), self.expected)

    def test_every_case_gives_the_same_bytes(self):
        for source in (ROOT / "tests/cases").glob("*.comp"):
            module = self.folder / f"{source.stem}.spv"
            compile_it = ["glslang", "--quiet", "--target-env", "vulkan1.3", source, "-o", module]
            subprocess.run(compile_it, check=True)
        modules = sorted(self.folder.glob("*.spv"))
        for target in "generic", "nvidia", "unlimited":
            on_linux(*modules, "--target", target, "--output-dir", self.folder / "linux")
            self.optimize(*(each.name for each in modules), "--target", target, "-o", "windows")
            for each in modules:
                ours, theirs = (self.folder / side / each.name for side in ("windows", "linux"))
                self.assertEqual(ours.read_bytes(), theirs.read_bytes(), f"{each.name}, {target}")

    def test_errors_name_the_cause_and_replace_nothing(self):
        name = self.input.name
        for cause, arguments in [
            (f"cannot read no {name}: No such file", [f"no {name}", "-o", name]),
            ("it is a folder", [".", "-o", name]),
            ("cannot write no\\out.spv: No such file", [name, "-o", "no\\out.spv"]),
            ("the input is empty", ["-", "-o", name]),
            ("also a module's file", [name, "--stats", "--report", name.replace("spv", "SPV")]),
        ]:
            self.assertIn(cause, self.optimize(*arguments, status=1).stderr.decode())
        self.assertEqual(self.input.read_bytes(), ATTENTION)

    def test_the_null_device_takes_a_module(self):
        self.optimize(self.input.name, "-o", "NUL")
        self.assertEqual(list(self.folder.iterdir()), [self.input])

    def test_the_runner_checks_a_kernel_with_no_device(self):
        workload = shutil.copy(KERNELS / "attention.json", self.folder / f"{ODD}.json")
        self.bench("check", self.input.name, "--workload", workload.name, "--json", f"{ODD}.out")
        self.assertTrue(json.loads((self.folder / f"{ODD}.out").read_text()))
        self.assertIn(b"Vulkan", self.bench("devices", status=1).stderr)

    def test_the_runner_hands_a_program_its_arguments_and_takes_its_status(self):
        program = windows_path(self.bin / "spirv-coopt.exe")
        word = f'{ODD} "quoted\\" \\'
        done = self.bench("record", "-o", ODD, "--", program, "--target", word, "-", status=1)
        self.assertIn(f"unknown target {word};", done.stderr.decode())
        done = self.bench("record", "-o", "none", "--", "no such program", status=127)
        self.assertIn(b"cannot run no such program", done.stderr)

    def test_the_runner_names_the_layer_as_the_loader_wants_it(self):
        layers = environment({"VK_INSTANCE_LAYERS": "first;second"})
        # With /u, cmd prints UTF-16.
        done = self.bench("record", "-o", ODD, "--", "cmd", "/u", "/c", "set", env=layers)
        lines = done.stdout.decode("utf-16-le").splitlines()
        variables = [line for line in lines if line.startswith(("VK_", "COOPT_"))]
        self.assertIn("VK_INSTANCE_LAYERS=VK_LAYER_COOPT_optimizer;first;second", variables)
        self.assertIn(f"VK_ADD_LAYER_PATH={windows_path(self.bin)}\\VkLayer_coopt.json", variables)
        self.assertIn(f"COOPT_RECORD={windows_path(self.folder / ODD)}", variables)

    def test_the_runner_times_a_program(self):
        done = self.bench("run", "--runs", "8", "--json", "--", "cmd", "/c", "echo", "noise")
        self.assertEqual(json.loads(done.stdout)["timing"]["pairs"], 8)

    def assert_loads_the_layer(self, *arguments, **variables):
        """A layer that is loaded complains of a mistaken setting."""
        driver = {"library_path": windows_path(BUILD / "tests/bin/null_driver.dll")}
        manifest = self.scratch / "driver.json"
        manifest.write_text(
            json.dumps({"file_format_version": "1.0.0", "ICD": driver | {"api_version": "1.0.0"}})
        )
        variables |= {
            "COOPT_TARGET": "voodoo",
            "VK_DRIVER_FILES": windows_path(manifest),
            "WINEDLLOVERRIDES": "vulkan-1=native",
        }
        done = self.bench(*arguments, status=1, env=environment(variables))
        self.assertIn("COOPT_TARGET is 'voodoo'", done.stderr.decode())

    def test_the_loader_finds_the_layer_that_the_runner_names(self):
        program = windows_path(self.bin / "spirv-coopt-bench.exe")
        self.assert_loads_the_layer("record", "-o", ODD, "--", program, "devices")

    def test_the_loader_finds_an_installed_layer_by_the_registry(self):
        prefix = self.scratch / "spirv coopt"
        subprocess.run(
            ["cmake", "--install", BUILD, "--prefix", prefix], check=True, capture_output=True
        )
        entry = [r"HKLM\SOFTWARE\Khronos\Vulkan\ExplicitLayers", "/f", "/v"]
        entry.append(windows_path(prefix / "bin/VkLayer_coopt.json"))
        reg("add", *entry, "/t", "REG_DWORD", "/d", "0")
        self.addCleanup(reg, "delete", *entry)
        self.assert_loads_the_layer("devices", VK_INSTANCE_LAYERS="VK_LAYER_COOPT_optimizer")


if __name__ == "__main__":
    unittest.main()
