"""Finds the matrix loads of a module that repeat, from its text and without the optimizer's help.

It knows what CubeCL emits: one function, with scalars in SSA.
"""

from dataclasses import dataclass, field

# Their result depends on their operands alone.
PURE_NAMES = """AccessChain InBoundsAccessChain Bitcast BitwiseAnd BitwiseOr BitwiseXor
    CompositeConstruct CompositeExtract Constant CopyObject ExtInst IAdd IMul ISub SConvert
    Select ShiftLeftLogical ShiftRightLogical UConvert UDiv UMod IEqual INotEqual ULessThan
    ULessThanEqual UGreaterThan UGreaterThanEqual LogicalAnd LogicalNot LogicalOr"""
PURE = {f"Op{name}" for name in PURE_NAMES.split()}
COMMUTATIVE = {"OpIAdd", "OpIMul", "OpBitwiseAnd", "OpBitwiseOr", "OpBitwiseXor"}
# Addresses are computed from no other memory that a kernel writes.
WRITTEN = {"Function", "Private", "Workgroup"}
USE_B = "1"


@dataclass
class Block:
    successors: list[str] = field(default_factory=list)
    loop_merge: str | None = None
    dominators: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Load:
    id: int
    tile: int  # Equal for equal type, address, layout and stride.
    is_right_operand: bool
    in_loop: bool
    repeats: bool  # An earlier load, or an earlier trip of its loop, has read the same tile.


class Module:
    def __init__(self, assembly: str) -> None:
        """The assembly has numeric ids."""
        self.definitions: dict[str, list[str]] = {}
        self.home: dict[str, str] = {}
        self.blocks: dict[str, Block] = {}
        self.expressions: dict[tuple[str | int, ...], int] = {}
        self.numbers: dict[str, int] = {}
        # For each value, the blocks of the phis and loads that it is computed from.
        self.sources: dict[str, set[str]] = {}
        self._parse(assembly)
        self._find_dominators()

    def loads(self) -> list[Load]:
        loads = []
        seen: set[tuple[int, str]] = set()
        for result, (opcode, *operands) in self.definitions.items():
            if opcode != "OpCooperativeMatrixLoadKHR":
                continue
            # Memory operands follow these.
            place = operands[:4]
            tile = self._intern(tuple(self.numbers[operand] for operand in place))
            block = self.home[result]
            sources = set().union(*(self.sources[operand] for operand in place))
            loops = self._loops_around(block)
            again = any((tile, above) in seen for above in self.blocks[block].dominators)
            invariant = any(
                all(loop not in self._loops_around(source) for source in sources) for loop in loops
            )
            seen.add((tile, block))
            use = self.definitions[self.definitions[operands[0]][-1]][-1]
            loads.append(Load(int(result[1:]), tile, use == USE_B, bool(loops), again or invariant))
        return loads

    def _parse(self, assembly: str) -> None:
        label = ""
        for line in assembly.splitlines():
            match line.split():
                case [label, "=", "OpLabel"]:
                    self.blocks[label] = Block()
                case [result, "=", *definition]:
                    self.definitions[result] = definition
                    self.home[result] = label
                    self._number(result)
                case ["OpLoopMerge", merge, *_]:
                    self.blocks[label].loop_merge = merge
                case ["OpBranch", *targets] | ["OpBranchConditional" | "OpSwitch", _, *targets]:
                    self.blocks[label].successors = [word for word in targets if word[0] == "%"]

    def _number(self, result: str) -> None:
        opcode, *operands = self.definitions[result]
        pure = opcode in PURE
        if opcode == "OpLoad":
            pointer_type = self.definitions[self.definitions[operands[1]][1]]
            pure = pointer_type[1] not in WRITTEN
        if not pure:
            self.numbers[result] = self._intern((result,))
            self.sources[result] = {self.home[result]} - {""}
            return
        words = [self.numbers.get(operand, operand) for operand in operands]
        if opcode in COMMUTATIVE:
            words[1:] = sorted(words[1:])
        self.numbers[result] = self._intern((opcode, *words))
        self.sources[result] = set().union(*(self.sources.get(word, ()) for word in operands))

    def _intern(self, expression: tuple[str | int, ...]) -> int:
        return self.expressions.setdefault(expression, len(self.expressions))

    def _find_dominators(self) -> None:
        # A block dominates those that cannot be reached without it.
        reachable = self._reachable(avoiding=None)
        for label in reachable:
            for dominated in reachable - self._reachable(avoiding=label):
                self.blocks[dominated].dominators.add(label)

    def _reachable(self, avoiding: str | None) -> set[str]:
        reached: set[str] = set()
        pending = [next(iter(self.blocks))]
        while pending:
            label = pending.pop()
            if label != avoiding and label not in reached:
                reached.add(label)
                pending += self.blocks[label].successors
        return reached

    def _loops_around(self, label: str) -> set[str]:
        above = self.blocks[label].dominators
        merges = {header: self.blocks[header].loop_merge for header in above}
        return {header for header, merge in merges.items() if merge and merge not in above}
