"""What optimize() returns and raises."""

from dataclasses import dataclass, field


class Error(Exception):
    """A module or an option that the optimizer cannot take. The message names the cause."""


@dataclass(frozen=True)
class Site:
    """An instruction. `name` and `file` come from the module, and may hold any character."""

    opcode: str
    """Such as "OpCooperativeMatrixLoadKHR", or "" for the whole module."""
    id: int
    name: str
    file: str
    line: int


@dataclass(frozen=True)
class Remark:
    """One decision of a pass."""

    applied: bool
    """False for a rewrite that was not made."""
    pass_name: str
    reason: str
    """A stable code, such as "load-reused"."""
    message: str
    """For people; its wording may change."""
    site: Site
    blocker: Site | None
    """What stands in a missed rewrite's way."""
    related: Site | None
    """Where an applied rewrite's value comes from."""

    def __str__(self) -> str:
        place = f"{self.site.file}:{self.site.line}: " if self.site.file else ""
        kind = "applied" if self.applied else "missed"
        return f"{place}{kind}: {self.message} [{self.pass_name}.{self.reason}]"


@dataclass(frozen=True)
class Counts:
    """What a module holds. Loads and stores are the cooperative-matrix ones."""

    words: int
    instructions: int
    matrix_variables: int
    matrix_loads: int
    matrix_stores: int
    multiply_adds: int
    loop_matrix_loads: int
    loop_matrix_stores: int
    loops: int


@dataclass(frozen=True)
class Statistics:
    before: Counts
    after: Counts


@dataclass(frozen=True)
class Result:
    module: bytes = field(repr=False)
    """In this machine's byte order."""
    changed: bool
    """False if the module has the input's words."""
    remarks: tuple[Remark, ...] = field(repr=False)
    statistics: Statistics
