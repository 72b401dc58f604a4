#include "tests/differential/dialect.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <spirv-tools/optimizer.hpp>
#include <stdexcept>
#include <utility>

namespace coopt::differential {
namespace {

using enum spv::Op;
using Id = std::uint32_t;

template <typename Enum>
constexpr std::uint32_t Number(Enum value) {
  return static_cast<std::uint32_t>(value);
}

bool IsDecoration(const Line& line, spv::Decoration decoration) {
  return line.opcode == OpDecorate && line[1] == Number(decoration);
}

// By the operand that holds their result.
std::map<Id, Line> Definitions(const Listing& listing, std::initializer_list<spv::Op> opcodes,
                               std::size_t result) {
  std::map<Id, Line> found;
  for (const Line& line : listing.lines) {
    if (std::ranges::count(opcodes, line.opcode) != 0) found[line[result]] = line;
  }
  return found;
}

void ShareSpecId(Listing& listing) {
  for (Line& line : listing.lines) {
    if (IsDecoration(line, spv::Decoration::SpecId) && line[2] == 3) line[2] = 2;
  }
}

// The new one comes first, and has a workgroup of one subgroup.
void AddEntryPoint(Listing& listing, std::uint32_t subgroup_size) {
  const Id other = (*std::ranges::find_if(listing.lines, [](const Line& line) {
    return line.opcode == OpName && TextOf(line, 1) == "other(";
  }))[0];
  for (Line& line : listing.lines) {
    if (line.opcode == OpFunctionCall && line[2] == other) line = {};
  }
  Line entry_point = *std::ranges::find(listing.lines, OpEntryPoint, &Line::opcode);
  entry_point[1] = other;
  entry_point[3] = '2';  // After "main".
  listing.InsertBefore(OpEntryPoint, entry_point);
  listing.InsertBefore(
      OpExecutionMode,
      {OpExecutionMode, {other, Number(spv::ExecutionMode::LocalSize), subgroup_size, 1, 1}});
}

// Those whose value goes straight into a variable, so that a built-in is read in two ways.
void HintLoads(Listing& listing) {
  std::set<Id> built_ins;
  std::set<Id> stored;
  for (const Line& line : listing.lines) {
    if (IsDecoration(line, spv::Decoration::BuiltIn)) built_ins.insert(line[0]);
    if (line.opcode == OpStore) stored.insert(line[1]);
  }
  for (Line& line : listing.lines) {
    if (line.opcode != OpLoad || !built_ins.contains(line[2]) || !stored.contains(line[1]))
      continue;
    const Words hint = line[1] % 2 == 0 ? Words{Number(spv::MemoryAccessMask::Aligned), 4}
                                        : Words{Number(spv::MemoryAccessMask::Nontemporal)};
    line.operands.insert(line.operands.end(), hint.begin(), hint.end());
  }
}

// `&buffer[base + count * pitch]` becomes `count` steps from `&buffer[base]`, a pointer whose type
// has that pitch as its ArrayStride.
class PointerStepper {
 public:
  explicit PointerStepper(Listing& listing)
      : listing_(listing),
        values_(Definitions(listing, {OpConstant, OpIAdd, OpIMul}, 1)),
        types_(Definitions(listing, {OpTypePointer, OpTypeInt, OpTypeVector}, 0)) {}

  void Run() {
    for (const Line& line : std::exchange(listing_.lines, {})) {
      if (line.opcode != OpAccessChain || !Step(line)) listing_.lines.push_back(line);
    }
    for (const auto& [key, type] : strided_) {
      const Line& plain = types_.at(key.first);
      listing_.InsertBefore(OpFunction, {OpTypePointer, {type, plain[1], plain[2]}});
      listing_.InsertBefore(OpDecorate,
                            {OpDecorate, {type, Number(spv::Decoration::ArrayStride), key.second}});
    }
    listing_.InsertBefore(OpCapability,
                          {OpCapability, {Number(spv::Capability::VariablePointersStorageBuffer)}});
  }

 private:
  const Line* Value(Id id, spv::Op opcode) const {
    const auto found = values_.find(id);
    return found != values_.end() && found->second.opcode == opcode ? &found->second : nullptr;
  }

  // Of a buffer's element; 0 for any other pointer.
  std::uint32_t BytesOf(const Line& pointer) const {
    const spv::StorageClass storage{pointer[1]};
    if ((storage != spv::StorageClass::StorageBuffer &&
         storage != spv::StorageClass::PhysicalStorageBuffer) ||
        !types_.contains(pointer[2])) {
      return 0;
    }
    const Line& element = types_.at(pointer[2]);
    return element.opcode == OpTypeVector ? 4 * element[2] : element[1] / 8;
  }

  bool Step(Line chain) {
    const Id type = chain[0];
    const Id result = chain[1];
    const std::uint32_t bytes = BytesOf(types_.at(type));
    const Line* sum = Value(chain.operands.back(), OpIAdd);
    if (bytes < 4 || sum == nullptr || chain.operands.size() != 5) return false;
    for (const auto& [term, factor] : {std::pair(3, 3), {2, 3}, {3, 2}, {2, 2}}) {
      const Line* product = Value((*sum)[term], OpIMul);
      const Line* pitch = product != nullptr ? Value((*product)[factor], OpConstant) : nullptr;
      if (pitch == nullptr || (*pitch)[2] == 0) continue;
      Id& strided = strided_[{type, (*pitch)[2] * bytes}];
      if (strided == 0) strided = listing_.NewId();
      chain[0] = strided;
      chain[1] = listing_.NewId();
      chain.operands.back() = (*sum)[5 - term];
      listing_.lines.push_back(chain);
      listing_.lines.push_back(
          {OpPtrAccessChain, {type, result, chain[1], (*product)[5 - factor]}});
      return true;
    }
    return false;
  }

  Listing& listing_;
  const std::map<Id, Line> values_;
  const std::map<Id, Line> types_;
  std::map<std::pair<Id, std::uint32_t>, Id> strided_;
};

// An `if` whose arm ends in a jump needs no merge if one of its two ways only leaves a loop or
// continues it: it can go there at once.
class JumpStripper {
 public:
  explicit JumpStripper(Listing& listing) : lines_(listing.lines) {
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      const Line& line = lines_[i];
      if (line.opcode == OpLabel) labels_[line[0]] = i;
      if (line.opcode == OpLoopMerge) exits_.insert({line[0], line[1]});
      if (line.opcode == OpBranch) ++edges_[line[0]];
      if (line.opcode != OpBranchConditional) continue;
      ++edges_[line[1]];
      ++edges_[line[2]];
    }
  }

  void Run() {
    for (std::size_t i = 0; i + 1 < lines_.size(); ++i) {
      Line& branch = lines_[i + 1];
      if (lines_[i].opcode != OpSelectionMerge || branch.opcode != OpBranchConditional ||
          branch[2] != lines_[i][0] || edges_[branch[2]] != 1) {
        continue;
      }
      if (Bypass(branch[2], branch[1]) || Bypass(branch[1], branch[2])) lines_[i] = {};
    }
  }

 private:
  bool Bypass(Id& target, Id other_way) {
    const std::size_t at = labels_.at(target);
    const Line& jump = lines_[at + 1];
    if (jump.opcode != OpBranch || !exits_.contains(jump[0]) || jump[0] == other_way) return false;
    target = jump[0];
    lines_[at] = lines_[at + 1] = {};
    return true;
  }

  std::vector<Line>& lines_;
  std::map<Id, std::size_t> labels_;
  std::map<Id, int> edges_;  // Into each block.
  std::set<Id> exits_;
};

void DropCoherenceFlags(Line& access, std::size_t mask) {
  using Flag = spv::MemoryAccessMask;
  if (access.operands.size() <= mask) return;
  access[mask] &= Number(Flag::Volatile | Flag::Aligned | Flag::Nontemporal);
  const bool has_alignment = (access[mask] & Number(Flag::Aligned)) != 0;
  access.operands.resize(mask + (access[mask] != 0 ? 1 : 0) + (has_alignment ? 1 : 0));
}

// Decorations say what the flags did, and the device stands in for the queue family.
void UseGlsl450(Listing& listing) {
  const std::map<Id, Line> constants = Definitions(listing, {OpConstant}, 1);
  std::vector<Line> decorations;
  Line device;
  for (Line& line : listing.lines) {
    if (line.opcode == OpMemoryModel) line[1] = Number(spv::MemoryModel::GLSL450);
    if (line == Line{OpCapability, {Number(spv::Capability::VulkanMemoryModel)}}) line = {};
    if (line.opcode == OpLoad) DropCoherenceFlags(line, 3);
    if (line.opcode == OpStore) DropCoherenceFlags(line, 2);
    if (line.opcode == OpCooperativeMatrixLoadKHR) DropCoherenceFlags(line, 5);
    if (line.opcode == OpCooperativeMatrixStoreKHR) DropCoherenceFlags(line, 4);
    if (IsDecoration(line, spv::Decoration::Binding) && line[2] >= Number(Root::kWork)) {
      decorations.push_back({OpDecorate, {line[0], Number(spv::Decoration::Coherent)}});
    }
    if (line.opcode != OpMemoryBarrier) continue;
    const Line& scope = constants.at(line[0]);
    if (scope[2] != Number(spv::Scope::QueueFamily)) continue;
    if (device.opcode == OpNop) {
      device = {OpConstant, {scope[0], listing.NewId(), Number(spv::Scope::Device)}};
    }
    line[0] = device[1];
  }
  listing.InsertBefore(OpFunction, device);
  for (const Line& decoration : decorations) listing.InsertBefore(OpDecorate, decoration);
}

// spirv-opt's SSA rewrite leaves the variables and their stores behind.
void RemoveUnreadVariables(Listing& listing) {
  const auto only_mentions = [](const Line& line) {
    return line.opcode == OpStore || line.opcode == OpName || line.opcode == OpDecorate;
  };
  std::set<Id> unread;
  for (const Line& line : listing.lines) {
    if (line.opcode == OpVariable && line[2] == Number(spv::StorageClass::Function)) {
      unread.insert(line[1]);
    } else if (!only_mentions(line)) {
      // A literal that looks like its id only keeps a variable.
      for (const std::uint32_t word : line.operands) unread.erase(word);
    }
  }
  for (Line& line : listing.lines) {
    if (line.opcode == OpVariable ? unread.contains(line[1])
                                  : only_mentions(line) && unread.contains(line[0])) {
      line = {};
    }
  }
}

// It also leaves phis of one value, and those of a matrix must not stand at a divergent join.
void RemoveTrivialPhis(Listing& listing) {
  const std::map<Id, Line> integers = Definitions(listing, {OpTypeInt}, 0);
  const std::ranges::subrange code(std::ranges::find(listing.lines, OpFunction, &Line::opcode),
                                   listing.lines.end());
  for (bool progress = true; std::exchange(progress, false);) {
    for (Line& phi : code) {
      if (phi.opcode != OpPhi || integers.contains(phi[0])) continue;
      const Id result = phi[1];
      std::set<Id> values;
      for (std::size_t i = 2; i < phi.operands.size(); i += 2) values.insert(phi[i]);
      values.erase(result);
      if (values.size() != 1) continue;
      phi = {};
      // These ids are the newest, and far above any literal in a function but a line's number.
      for (Line& user : code) {
        if (user.opcode != OpLine) std::ranges::replace(user.operands, result, *values.begin());
      }
      progress = true;
    }
  }
}

Words RunStockPasses(const Words& words, const Dialect& dialect) {
  if (!dialect.ssa && !dialect.merged_blocks) return words;
  spvtools::Optimizer optimizer(SPV_ENV_VULKAN_1_3);
  if (dialect.ssa) optimizer.RegisterPass(spvtools::CreateSSARewritePass());
  if (dialect.merged_blocks) optimizer.RegisterPass(spvtools::CreateBlockMergePass());
  spvtools::OptimizerOptions options;
  options.set_run_validator(false);
  Words result;
  if (!optimizer.Run(words.data(), words.size(), &result, options)) {
    throw std::runtime_error("spirv-opt cannot rewrite the module");
  }
  Listing listing(result);
  if (dialect.ssa) {
    RemoveUnreadVariables(listing);
    RemoveTrivialPhis(listing);
  }
  return listing.ToWords();
}

}  // namespace

Words Translate(const Words& words, const Dialect& dialect, std::uint32_t subgroup_size) {
  Listing listing(words);
  if (dialect.shared_spec_id) ShareSpecId(listing);
  if (dialect.two_entry_points) AddEntryPoint(listing, subgroup_size);
  if (dialect.hinted_loads) HintLoads(listing);
  if (dialect.pointer_steps) PointerStepper(listing).Run();
  if (dialect.bare_jumps) JumpStripper(listing).Run();
  if (dialect.glsl450) UseGlsl450(listing);
  return RunStockPasses(listing.ToWords(), dialect);
}

Words WithMainAlone(const Words& words) {
  Listing listing(words);
  Id other = 0;
  for (Line& line : listing.lines) {
    if (line.opcode == OpEntryPoint && TextOf(line, 2) != "main")
      other = std::exchange(line, {})[1];
    if (line.opcode == OpExecutionMode && line[0] == other) line = {};
  }
  return listing.ToWords();
}

}  // namespace coopt::differential
