"""The declarations of coopt/coopt.h. ctypes releases the GIL for the time of each call."""

import ctypes
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_uint32, c_void_p
from dataclasses import fields
from typing import Any

from ._programs import NATIVE
from ._results import Counts

OK = 0
OUT_OF_MEMORY = 5

# In the order of coopt_flag.
FLAGS = (
    "assume-in-bounds",
    "assume-bindings-alias",
    "fast-math",
    "validate",
    "remarks",
    "preserve-bindings",
    "preserve-interface",
    "preserve-spec-constants",
    "relax-block-layout",
    "uniform-buffer-standard-layout",
    "scalar-block-layout",
    "workgroup-scalar-block-layout",
    "skip-block-layout",
    "relax-struct-store",
    "relax-logical-pointer",
    "before-hlsl-legalization",
    "allow-localsizeid",
    "assume-bindings-distinct",
)


class CCounts(ctypes.Structure):
    _fields_ = [(each.name, c_uint32) for each in fields(Counts)]


class CSite(ctypes.Structure):
    _fields_ = [
        ("opcode", c_char_p),
        ("id", c_uint32),
        ("name", c_char_p),
        ("file", c_char_p),
        ("line", c_uint32),
    ]


class CRemark(ctypes.Structure):
    _fields_ = [
        ("applied", c_int),
        ("pass_name", c_char_p),
        ("reason", c_char_p),
        ("message", c_char_p),
        ("site", POINTER(CSite)),
        ("blocker", POINTER(CSite)),
        ("related", POINTER(CSite)),
    ]


_library = ctypes.CDLL(str(NATIVE / "lib/libcoopt.so"))


def _declare(name: str, returns: Any, *takes: Any) -> Any:
    return ctypes.CFUNCTYPE(returns, *takes)(("coopt_" + name, _library))


_Words = POINTER(c_uint32)

version = _declare("version", c_char_p)
target_name = _declare("target_name", c_char_p, c_size_t)
find_specialization = _declare("find_specialization", c_size_t, _Words, c_size_t, c_char_p, _Words)

options_create = _declare("options_create", c_void_p)
options_destroy = _declare("options_destroy", None, c_void_p)
options_error = _declare("options_error", c_char_p, c_void_p)
add_pass = _declare("options_add_pass", c_int, c_void_p, c_char_p)
set_flag = _declare("options_set_flag", c_int, c_void_p, c_int, c_int)
set_constant = _declare("options_set_specialization_text", c_int, c_void_p, c_uint32, c_char_p)
set_rewrite_limit = _declare("options_set_rewrite_limit", c_int, c_void_p, c_uint32)
set_shared_memory = _declare("options_set_shared_memory", c_int, c_void_p, c_uint32)
set_subgroup_size = _declare("options_set_subgroup_size", c_int, c_void_p, c_uint32)
set_target = _declare("options_set_target", c_int, c_void_p, c_char_p)
set_target_env = _declare("options_set_target_env", c_int, c_void_p, c_char_p)
set_unroll_limit = _declare("options_set_unroll_limit", c_int, c_void_p, c_uint32)

optimize = _declare("optimize", c_int, _Words, c_size_t, c_void_p, POINTER(c_void_p))
optimize_for_pipeline = _declare(
    "optimize_for_pipeline",
    c_int,
    _Words,
    c_size_t,
    c_void_p,
    c_uint32,
    c_void_p,
    POINTER(c_void_p),
)

result_destroy = _declare("result_destroy", None, c_void_p)
result_error = _declare("result_error", c_char_p, c_void_p)
result_words = _declare("result_words", c_void_p, c_void_p)
result_word_count = _declare("result_word_count", c_size_t, c_void_p)
result_changed = _declare("result_changed", c_int, c_void_p)
result_counts_before = _declare("result_counts_before", POINTER(CCounts), c_void_p)
result_counts_after = _declare("result_counts_after", POINTER(CCounts), c_void_p)
result_remark_count = _declare("result_remark_count", c_size_t, c_void_p)
result_remark = _declare("result_remark", POINTER(CRemark), c_void_p, c_size_t)
