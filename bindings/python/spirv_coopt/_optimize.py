"""optimize(): from Python's arguments to the C API, and from its result back."""

import ctypes
import itertools
import operator
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import fields
from typing import Any, Literal, TypeAlias, get_args

from . import _c_api
from ._results import Counts, Error, Remark, Result, Site, Statistics

ValidatorFlag = Literal[
    "relax-block-layout",
    "uniform-buffer-standard-layout",
    "scalar-block-layout",
    "workgroup-scalar-block-layout",
    "skip-block-layout",
    "relax-struct-store",
    "relax-logical-pointer",
    "before-hlsl-legalization",
    "allow-localsizeid",
]

_Value: TypeAlias = bool | int | float | str
_Spec: TypeAlias = Mapping[int, _Value] | Mapping[str, _Value] | Mapping[int | str, _Value]
_Words: TypeAlias = "ctypes.Array[ctypes.c_uint32]"

TARGETS: tuple[str, ...] = tuple(
    name.decode() for name in itertools.takewhile(bool, map(_c_api.target_name, itertools.count()))
)
"""The names that `target` takes."""


def optimize(
    data: bytes | bytearray | memoryview,
    *,
    spec: _Spec | None = None,
    target: str = "generic",
    final_spec: bool = False,
    subgroup_size: int = 0,
    passes: Iterable[str] = (),
    shared_memory: int | None = None,
    assume_in_bounds: bool = False,
    assume_bindings_distinct: bool = False,
    assume_bindings_alias: bool = False,
    fast_math: bool = False,
    unroll_limit: int | None = None,
    rewrite_limit: int | None = None,
    target_env: str = "",
    validate: bool = True,
    validator_flags: Iterable[ValidatorFlag] = (),
    preserve_bindings: bool = False,
    preserve_interface: bool = False,
    preserve_spec_constants: bool = False,
) -> Result:
    """Optimizes a binary SPIR-V module. Each option means what spirv-coopt's flag does.

    Args:
        data: The module, of either byte order, in any object with the buffer protocol.
        spec: Specialization constants to fix, by SpecId or by name.
        target: One of TARGETS.
        final_spec: Fix the other constants too, at their defaults.
        subgroup_size: The size that the pipeline will run with. 0 keeps the target's own.
        passes: Flags to run in place of the default pipeline: ["--coopt", "--strip-debug"].
        shared_memory: The device's limit in bytes, for "--coopt-pad". By default, the target's.
        assume_bindings_distinct: No buffer is bound twice. assume_bindings_alias overrules it.
        target_env: Such as "vulkan1.3". By default, the newest SPIR-V.
        validate: Off, an invalid module may give any result, or crash.
        validator_flags: Rules to relax, as in spirv-val: ["scalar-block-layout"].

    Raises:
        Error: The module is invalid, or an option is.
    """
    words = _words_of(data)
    flags = {
        "assume-in-bounds": assume_in_bounds,
        "assume-bindings-distinct": assume_bindings_distinct,
        "assume-bindings-alias": assume_bindings_alias,
        "fast-math": fast_math,
        "validate": validate,
        "preserve-bindings": preserve_bindings,
        "preserve-interface": preserve_interface,
        "preserve-spec-constants": preserve_spec_constants,
    }
    for name in _listed("validator_flags", validator_flags):
        flags[_one_of("validator flag", name, get_args(ValidatorFlag))] = True

    with ExitStack() as cleanup:
        options = _c_api.options_create()
        if options is None:
            raise MemoryError
        cleanup.callback(_c_api.options_destroy, options)

        def apply(setter: Any, *arguments: int | bytes) -> None:
            _check(setter(options, *arguments), _c_api.options_error(options))

        apply(_c_api.set_target, _c_string(_one_of("target", target, TARGETS)))
        apply(_c_api.set_subgroup_size, _uint32("subgroup_size", subgroup_size))
        apply(_c_api.set_target_env, _c_string(target_env))
        for name, enabled in flags.items():
            apply(_c_api.set_flag, _c_api.FLAGS.index(name), bool(enabled))
        for flag in _listed("passes", passes):
            apply(_c_api.add_pass, _c_string(flag))
        for constant, text in _constants(spec or {}, words).items():
            apply(_c_api.set_constant, constant, _c_string(text))
        if shared_memory is not None:
            apply(_c_api.set_shared_memory, _uint32("shared_memory", shared_memory))
        if unroll_limit is not None:
            apply(_c_api.set_unroll_limit, _uint32("unroll_limit", unroll_limit))
        if rewrite_limit is not None:
            apply(_c_api.set_rewrite_limit, _uint32("rewrite_limit", rewrite_limit))

        result = ctypes.c_void_p()
        cleanup.callback(_c_api.result_destroy, result)
        if final_spec:
            status = _c_api.optimize_for_pipeline(words, len(words), None, 0, options, result)
        else:
            status = _c_api.optimize(words, len(words), options, result)
        _check(status, _c_api.result_error(result))
        return _read_result(result)


def _words_of(data: bytes | bytearray | memoryview) -> _Words:
    # A copy, which is aligned, and which no other thread can change.
    raw = memoryview(data).tobytes()
    if len(raw) % 4 != 0:
        raise Error(f"not SPIR-V, or truncated: {len(raw)} bytes are no whole number of words")
    return (ctypes.c_uint32 * (len(raw) // 4)).from_buffer_copy(raw)


def _constants(spec: _Spec, words: _Words) -> dict[int, str]:
    constants: dict[int, str] = {}
    for key, value in spec.items():
        constant = _find_constant(key, words) if isinstance(key, str) else _uint32("a SpecId", key)
        text = str(value).lower()
        if constants.setdefault(constant, text) != text:
            raise Error(f"constant {constant} is given two values")
    return constants


def _find_constant(name: str, words: _Words) -> int:
    constant = ctypes.c_uint32()
    count = _c_api.find_specialization(words, len(words), _c_string(name), constant)
    if count != 1:
        amount = "more than one" if count else "no"
        raise Error(f"the module has {amount} constant named {name!r}; give the SpecId")
    return constant.value


def _one_of(kind: str, name: str, choices: tuple[str, ...]) -> str:
    if name not in choices:
        raise Error(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
    return name


def _listed(name: str, items: Iterable[str]) -> Iterable[str]:
    if isinstance(items, str):
        raise TypeError(f"{name} takes a list of strings, not one string")
    return items


def _uint32(name: str, value: int) -> int:
    number = operator.index(value)
    if not 0 <= number < 2**32:
        raise Error(f"{name} cannot be {number}")
    return number


def _c_string(text: str) -> bytes:
    encoded = bytes(text, "utf-8", "backslashreplace")
    if b"\0" in encoded:
        raise Error(f"{text!r} holds a null character")
    return encoded


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _check(status: int, cause: bytes) -> None:
    if status == _c_api.OUT_OF_MEMORY:
        raise MemoryError
    if status != _c_api.OK:
        raise Error(_text(cause))


def _read_site(site: _c_api.CSite) -> Site:
    return Site(_text(site.opcode), site.id, _text(site.name), _text(site.file), site.line)


def _read_remark(remark: _c_api.CRemark) -> Remark:
    return Remark(
        applied=bool(remark.applied),
        pass_name=_text(remark.pass_name),
        reason=_text(remark.reason),
        message=_text(remark.message),
        site=_read_site(remark.site.contents),
        blocker=_read_site(remark.blocker.contents) if remark.blocker else None,
        related=_read_site(remark.related.contents) if remark.related else None,
    )


def _read_counts(counts: _c_api.CCounts) -> Counts:
    return Counts(*(getattr(counts, each.name) for each in fields(Counts)))


def _read_result(result: ctypes.c_void_p) -> Result:
    return Result(
        module=ctypes.string_at(_c_api.result_words(result), 4 * _c_api.result_word_count(result)),
        changed=bool(_c_api.result_changed(result)),
        remarks=tuple(
            _read_remark(_c_api.result_remark(result, index).contents)
            for index in range(_c_api.result_remark_count(result))
        ),
        statistics=Statistics(
            before=_read_counts(_c_api.result_counts_before(result).contents),
            after=_read_counts(_c_api.result_counts_after(result).contents),
        ),
    )
