"""Holds whichever spirv_coopt is importable against the program in COOPT_EXECUTABLE."""

import array
import dataclasses
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

import spirv_coopt
from spirv_coopt import _c_api

ROOT = Path(__file__).parents[2]
ATTENTION = (ROOT / "bench/cubecl/kernels/attention.spv").read_bytes()


def run(*command, given=b""):
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def program(module, flags):
    return run(os.environ["COOPT_EXECUTABLE"], "-", *flags.split(), given=module)


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.file = Path(folder.name, "strips.spv")
        source = ROOT / "examples/strips.comp"
        run(os.environ["COOPT_GLSLANG"], "-g", "--target-env", "vulkan1.3", source, "-o", cls.file)
        cls.strips = cls.file.read_bytes()

    def test_gives_the_programs_bytes(self):
        gemm, source = self.file.with_name("gemm.spv"), ROOT / "bench/pressure/unpadded_gemm.comp"
        run(os.environ["COOPT_GLSLANG"], "--target-env", "vulkan1.3", source, "-o", gemm)
        in_place = self.file.with_name("in_place.spv")
        source = ROOT / "tests/cases/keep_in_place.comp"
        run(os.environ["COOPT_GLSLANG"], "--target-env", "vulkan1.3", source, "-o", in_place)
        pad = {"passes": ["--coopt-pad"]}
        cases = [
            (gemm.read_bytes(), "--coopt-pad", pad),
            (gemm.read_bytes(), "--coopt-pad --shared-memory 9500", pad | {"shared_memory": 9500}),
            (in_place.read_bytes(), "", {}),
            (
                in_place.read_bytes(),
                "--assume-bindings-distinct",
                {"assume_bindings_distinct": True},
            ),
            (ATTENTION, "", {}),
            (ATTENTION, "--rewrite-limit 3", {"rewrite_limit": 3}),
            (self.strips, "--spec 0=2 --target nvidia", {"spec": {0: 2}, "target": "nvidia"}),
            (self.strips, "--spec kStrips=3", {"spec": {"kStrips": "0x3"}}),
            (self.strips, "--final-spec", {"final_spec": True}),
            (
                self.strips,
                "--final-spec --subgroup-size 1",
                {"final_spec": True, "subgroup_size": 1},
            ),
            (self.strips, "--spec 0=5 --unroll-limit 0", {"spec": {0: 5}, "unroll_limit": 0}),
            (self.strips, "--coopt --strip-debug", {"passes": ["--coopt", "--strip-debug"]}),
        ]
        modules = set()
        for module, flags, options in cases:
            with self.subTest(flags):
                result = spirv_coopt.optimize(module, **options)
                self.assertEqual(result.module, program(module, flags + " -o -"))
                self.assertEqual(result.changed, result.module != module)
                modules.add(result.module)
        self.assertEqual(len(modules), len(cases), "each option must make a difference")

    def test_gives_the_programs_remarks_and_statistics(self):
        flags = "--spec 0=2 --remarks=json --stats=json"
        (report,) = json.loads(program(self.strips, flags))["modules"]
        result = spirv_coopt.optimize(self.strips, spec={0: 2})
        self.assertEqual(
            [
                (each.pass_name, each.reason, each.message, each.site.line)
                for each in result.remarks
            ],
            [
                (
                    each["pass"],
                    each["reason"],
                    each["message"],
                    (each["site"] or {}).get("line") or 0,
                )
                for each in report["remarks"]
            ],
        )
        hoist = next(each for each in result.remarks if each.reason == "load-hoisted")
        self.assertRegex(str(hoist), r"strips.comp:20: applied: ")
        others = spirv_coopt.optimize(ATTENTION).remarks
        reuse = next(each for each in others if each.reason == "load-reused")
        self.assertTrue(reuse.applied)
        self.assertIsNone(reuse.blocker)
        self.assertEqual(reuse.related.opcode, "OpCooperativeMatrixLoadKHR")
        for time, counts in dataclasses.asdict(result.statistics).items():
            self.assertLessEqual(counts.items(), report["statistics"][time].items())

    def test_takes_any_buffer_in_either_byte_order(self):
        expected = spirv_coopt.optimize(ATTENTION)
        swapped = array.array("I", ATTENTION)
        swapped.byteswap()
        for data in bytearray(ATTENTION), memoryview(b"x" + ATTENTION)[1:], swapped:
            self.assertEqual(spirv_coopt.optimize(data), expected)

    def test_bad_input_names_its_cause(self):
        cases = [
            ("empty", b"", {}),
            ("magic number", b"#version 450", {}),
            ("no whole number of words", self.strips[:-1], {}),
            ("invalid", self.strips[:-4], {}),
            ("choose from generic, ", self.strips, {"target": "voodoo"}),
            ("many", self.strips, {"spec": {0: "many"}}),
            ("SpecId cannot be 4294967296", self.strips, {"spec": {2**32: 1}}),
            ("no constant named 'kRows'", self.strips, {"spec": {"kRows": 1}}),
            ("two values", self.strips, {"spec": {0: 1, "kStrips": 2}}),
            ("no subgroups of 24", self.strips, {"subgroup_size": 24}),
            ("--nonsense", self.strips, {"passes": ["--nonsense"]}),
            ("null character", self.strips, {"passes": ["--coopt\0"]}),
            ("vulkan9", self.strips, {"target_env": "vulkan9"}),
            ("unknown validator flag", self.strips, {"validator_flags": ["fast-math"]}),
        ]
        for cause, module, options in cases:
            with self.subTest(cause), self.assertRaisesRegex(spirv_coopt.Error, cause):
                spirv_coopt.optimize(module, **options)
        self.assertRaises(TypeError, spirv_coopt.optimize, "in.spv")
        self.assertRaises(TypeError, spirv_coopt.optimize, self.strips, passes="--coopt")

    def test_other_threads_run_meanwhile(self):
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(3600)  # No thread is made to give the GIL up.
        go, ran = threading.Event(), threading.Event()
        thread = threading.Thread(target=lambda: go.wait() and ran.set())
        thread.start()
        self.addCleanup(thread.join)
        go.set()
        self.assertTrue(any(spirv_coopt.optimize(ATTENTION) and ran.is_set() for _ in range(1000)))

    def test_flags_are_in_the_order_of_the_header(self):
        header = (ROOT / "include/coopt/coopt.h").read_text()
        declared = re.findall(r"COOPT_FLAG_(\w+) = \d+,", header)
        self.assertEqual(
            [name.replace("-", "") for name in _c_api.FLAGS],
            [name.replace("_", "").lower() for name in declared][: len(_c_api.FLAGS)],
        )

    def test_the_example_runs(self):
        output = self.file.with_name("out.spv")
        printed = run(
            sys.executable, "-B", ROOT / "bindings/python/examples/optimize.py", self.file, output
        )
        self.assertIn(b"matrix loads in loops: 2 -> 1", printed)
        self.assertEqual(
            output.read_bytes(), program(self.strips, "--spec 0=2 --target nvidia -o -")
        )

    def test_one_version_serves_the_program_the_package_and_the_crate(self):
        version = spirv_coopt.__version__
        self.assertEqual(program(b"", "--version").decode().split(), ["spirv-coopt", version])
        self.assertIn(f'\nversion = "{version}"\n', (ROOT / "bindings/rust/Cargo.toml").read_text())

    def test_the_wheel_is_built_with_the_programs_dependencies(self):
        wheel, main = (
            set(re.findall("  - .*", (ROOT / f"tools/scripts/environments/{name}.yml").read_text()))
            for name in ("wheel", "main")
        )
        self.assertLess(wheel, main)


if __name__ == "__main__":
    unittest.main()
