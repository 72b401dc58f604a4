// Pads the rows of shared arrays, so that the lines of a tile lie in different banks.
//
//   shared half stage[64 * 32];            shared half stage[64 * 40];
//   stage[i] = x                           stage[i + i / 32 * 8] = x
//   load(stage, row * 32 + k, 32)          load(stage, row * 40 + k, 40)
//
// Every use of the array is known, and each index is mapped by one increasing function, so two
// scalar accesses meet exactly where they did. A matrix access names only its first element. Its
// stride is whole rows, and no line of it crosses the end of a row, so the same function takes all
// its other elements along. The padding is a multiple of every alignment that an access relies on.

#include <cmath>
#include <numeric>

#include "passes/passes.hpp"
#include "passes/support/descriptions.hpp"
#include "passes/tuning/pad/banks.hpp"
#include "passes/tuning/pad/padded_index.hpp"
#include "src/analysis/shared_size.hpp"
#include "src/ir/constants.hpp"

namespace coopt::passes {
namespace {

constexpr Reason kRowsPadded{"rows-padded", "padded the rows of this shared array"};
constexpr Reason kNoSharedTiles{"no-shared-tiles",
                                "no matrix is loaded from shared memory, or "
                                "stored there"};
constexpr Reason kNotPlainArray{
    "not-a-plain-array",
    "it is not padded: it is a block, has an initializer, or is no array of numbers or of vectors "
    "of two or four"};
constexpr Reason kOtherUse{
    "other-use",
    "it is not padded: something other than a load or a store of its elements uses it, or an index "
    "is not 32 bits wide"};
constexpr Reason kOpenSize{
    "size-not-constant",
    "it is not padded: the size of a shared variable, or a tile's shape, layout or stride, is not "
    "a constant; --spec may fix it"};
constexpr Reason kCrossesRows{
    "may-cross-rows", "it is not padded: a line of this tile may run past the end of a row"};
constexpr Reason kMisaligned{
    "misaligned-padding",
    "it is not padded: its elements and accesses need a padding that is a multiple of"};
constexpr Reason kNoConflicts{"no-bank-conflicts",
                              "no padding would spread its tiles better over the target's banks"};
constexpr Reason kNoRoom{
    "shared-memory-limit",
    "it is not padded: shared memory would pass the limit, which --shared-memory sets"};

constexpr std::uint64_t kMatrixAlignment = 16;
// Keeps every product within 64 bits. No device has a hundredth of it.
constexpr std::uint64_t kLargestFigure = 1 << 24;
// How much more an access counts for each loop around it.
constexpr double kTripsOfLoop = 8;

struct Refusal {
  const Reason* reason;
  const Instruction* blocker = nullptr;
};

struct FunctionFacts {
  FunctionFacts(Context& context, ir::Function& function)
      : analyses(context.module(), function, context.effects()) {}

  analysis::Columns& columns() {
    return columns_ ? *columns_
                    : columns_.emplace(analyses.module(), analyses.values(), analyses.ranges());
  }

  FunctionAnalyses analyses;

 private:
  std::optional<analysis::Columns> columns_;
};

// Of the functions that can be analysed.
class FactsByBlock {
 public:
  explicit FactsByBlock(Context& context) {
    for (ir::Function& function : context.module().functions) {
      if (function.blocks.empty()) continue;
      FunctionFacts& facts = all_.emplace_back(context, function);
      if (context.Prepare(facts.analyses) != nullptr) continue;
      for (const Block* block : facts.analyses.cfg().blocks()) by_block_[block] = &facts;
    }
  }

  FunctionFacts* Find(const Instruction& instruction) const {
    const auto found = by_block_.find(instruction.block);
    return found != by_block_.end() ? found->second : nullptr;
  }

 private:
  std::deque<FunctionFacts> all_;
  std::unordered_map<const Block*, FunctionFacts*> by_block_;
};

struct TileAccess {
  Instruction* instruction;
  std::uint64_t stride;  // In elements.
  TileLines lines;
};

// One shared array that matrices are accessed in.
class SharedArray {
 public:
  SharedArray(ir::Module& module, Id variable, analysis::GlobalUses uses)
      : module_(module), variable_(module.Def(variable)), uses_(std::move(uses)) {}

  Instruction& variable() const { return variable_; }
  std::uint64_t grain_bytes() const { return grain_bytes_; }
  std::uint64_t added_bytes() const {
    return (padded_length() - lengths_.back()) * element_bytes_ * (elements_ / lengths_.back());
  }

  std::optional<Refusal> FindRows(const FactsByBlock& facts) {
    if (auto refusal = ReadType()) return refusal;
    if (uses_.escape != nullptr) return Refusal{&kOtherUse, uses_.escape};
    for (Instruction* chain : uses_.chains) {
      if (facts.Find(*chain) == nullptr || !ReadChain(*chain)) return Refusal{&kOtherUse, chain};
    }
    for (Instruction* access : uses_.accesses) {
      if (facts.Find(*access) == nullptr) return Refusal{&kOtherUse, access};
      if (auto refusal = ReadAccess(*access, facts.Find(*access)->analyses)) return refusal;
    }
    // A tile may run on from one inner array into the next, so those are whole rows too.
    if (lengths_.size() > 1 || rows_.pitch == 0)
      rows_.pitch = std::gcd(rows_.pitch, lengths_.back());
    for (const TileAccess& tile : tiles_) {
      const Instruction& access = *tile.instruction;
      const std::uint64_t column = facts.Find(access)->columns().Last(
          columns_.at(access[ir::kPointer]), rows_.pitch, *access.block);
      if (tile.lines.bytes > (rows_.pitch - column) * element_bytes_) {
        return Refusal{&kCrossesRows, &access};
      }
    }
    return std::nullopt;
  }

  std::uint64_t BestPaddingFor(std::span<const GpuModel> gpus) const {
    std::vector<TileLines> all;
    for (const TileAccess& tile : tiles_) {
      all.push_back(tile.lines);
      all.back().rows_apart = tile.stride / rows_.pitch;
    }
    return BestPadding(all, rows_.pitch * element_bytes_, grain_bytes_, gpus);
  }

  void SetPadding(std::uint64_t bytes) { rows_.pad = bytes / element_bytes_; }

  void PlanIndices(const FactsByBlock& facts) {
    for (const auto& [chain, operand] : innermost_) {
      FunctionFacts& own = *facts.Find(*chain);
      padded_.emplace_back(own.analyses, own.columns(), rows_, (*chain)[operand], *chain->block);
    }
  }

  void Apply() {
    for (std::size_t i = 0; i < innermost_.size(); ++i) {
      const auto [chain, operand] = innermost_[i];
      chain->operands[operand] =
          Ref(padded_[i].Emit(module_, ir::Builder::Before(module_, *chain)));
    }
    for (const auto& [access, stride, lines] : tiles_) {
      const std::size_t layout =
          analysis::IsMatrixLoad(*access) ? ir::kLoadLayout : ir::kStoreLayout;
      access->operands[layout + 1] =
          Ref(ir::Constant(module_, ir::UintType(module_), rows_.Padded(stride)));
    }
    Retype();
    ForgetDescriptions(module_, variable_.result, uses_);
  }

 private:
  std::uint64_t padded_length() const { return rows_.Padded(lengths_.back() - 1) + 1 + tail(); }
  // The next inner array starts a row, and so comes after the padding.
  std::uint64_t tail() const { return lengths_.size() > 1 ? rows_.pad : 0; }

  // How many of the arrays a pointer has gone into.
  std::size_t LevelOf(const Instruction& pointer) const {
    return std::ranges::find(arrays_, module_.Def(pointer.type)[ir::kPointee]) - arrays_.begin();
  }

  std::optional<Refusal> ReadType() {
    const Instruction* type = &module_.Def(module_.Def(variable_.type)[ir::kPointee]);
    for (; type->Is(Op::OpTypeArray) && !type->decorated;
         type = &module_.Def((*type)[ir::kElement])) {
      const std::uint64_t length = ir::MemberCount(module_, *type).value_or(0);
      if (length == 0) return Refusal{&kOpenSize};
      if (length > kLargestFigure / elements_) return Refusal{&kNoRoom};
      elements_ *= length;
      lengths_.push_back(length);
      arrays_.push_back(type->result);
    }
    element_ = type->result;
    grain_bytes_ = element_bytes_ = ir::PackedBytes(module_, *type);
    const bool is_plain =
        !arrays_.empty() && element_bytes_ != 0 && variable_.operands.size() <= ir::kInitializer;
    return is_plain ? std::nullopt : std::optional(Refusal{&kNotPlainArray});
  }

  bool ReadChain(Instruction& chain) {
    if (!chain.Is(Op::OpAccessChain) && !chain.Is(Op::OpInBoundsAccessChain) &&
        !chain.Is(Op::OpCopyObject)) {
      return false;
    }
    const Instruction& base = module_.Def(chain[ir::kBase]);
    if (LevelOf(chain) < arrays_.size()) {
      outer_chains_.push_back(&chain);
    } else if (LevelOf(base) == arrays_.size()) {
      columns_[chain.result] = columns_.at(base.result);
    } else {
      const std::size_t operand = ir::kFirstIndex + arrays_.size() - 1 - LevelOf(base);
      if (ir::IntegerWidth(module_.TypeOf(chain[operand])) != 32) return false;
      innermost_.emplace_back(&chain, operand);
      columns_[chain.result] = chain[operand];
    }
    return true;
  }

  std::optional<Refusal> ReadAccess(Instruction& instruction, FunctionAnalyses& analyses) {
    const Access access = *analysis::ViewAccess(module_, instruction);
    if (!columns_.contains(access.pointer)) return Refusal{&kOtherUse, &instruction};
    grain_bytes_ = std::lcm(grain_bytes_, std::max(access.alignment, 1U));
    if (access.form == Access::Form::kPlain) return std::nullopt;
    if (access.form == Access::Form::kTensor ||
        module_.TypeOf(access.pointer)[ir::kPointee] != element_) {
      return Refusal{&kOtherUse, &instruction};
    }

    const auto constant = [&](Id id) -> std::optional<std::uint64_t> {
      if (id == 0) return std::nullopt;
      const analysis::Polynomial sum = analyses.values().SumOf(analyses.values().Of(id));
      return sum.terms.empty() && sum.constant <= kLargestFigure ? std::optional(sum.constant)
                                                                 : std::nullopt;
    };
    const Instruction& type = module_.Def(access.type);
    const auto layout = constant(access.layout), stride = constant(access.stride);
    const auto rows = constant(type[ir::kRows]), columns = constant(type[ir::kColumns]);
    const std::uint64_t component = ir::PackedBytes(module_, module_.Def(type[ir::kComponent]));
    if (!layout || *layout > 1 || !stride || !rows || !columns || component == 0) {
      return Refusal{&kOpenSize, &instruction};
    }
    const bool is_row_major = *layout == 0;
    const auto use = constant(type[ir::kUse]);
    const Loop* loop = analyses.cfg().LoopOf(*instruction.block);
    const TileLines lines = {
        .count = is_row_major ? *rows : *columns,
        .bytes = (is_row_major ? *columns : *rows) * component,
        .component_bytes = component,
        .is_row_major = is_row_major,
        .is_left = use == static_cast<unsigned>(spv::CooperativeMatrixUse::MatrixAKHR),
        .is_right = use == static_cast<unsigned>(spv::CooperativeMatrixUse::MatrixBKHR),
        .weight = std::pow(kTripsOfLoop, loop != nullptr ? loop->loop_depth : 0)};
    tiles_.push_back({&instruction, *stride, lines});
    rows_.pitch = std::gcd(rows_.pitch, *stride);
    grain_bytes_ =
        std::lcm(grain_bytes_, std::clamp<std::uint64_t>(lines.bytes, 1, kMatrixAlignment));
    return std::nullopt;
  }

  void Retype() {
    std::vector<Id> pointers(arrays_.size());
    Id type = element_;
    for (std::size_t level = arrays_.size(); level-- > 0;) {
      const std::uint64_t length = level + 1 == arrays_.size() ? padded_length() : lengths_[level];
      type = module_.Intern(Op::OpTypeArray, 0,
                            {Ref(type), Ref(ir::Constant(module_, ir::UintType(module_), length))});
      pointers[level] =
          module_.Intern(Op::OpTypePointer, 0, {Literal(spv::StorageClass::Workgroup), Ref(type)});
    }
    for (Instruction* chain : outer_chains_) chain->type = pointers[LevelOf(*chain)];
    variable_.type = pointers.front();
  }

  ir::Module& module_;
  Instruction& variable_;
  analysis::GlobalUses uses_;
  std::vector<Id> arrays_;  // The types, outermost first.
  std::vector<std::uint64_t> lengths_;
  std::uint64_t elements_ = 1;
  Id element_ = 0;
  std::uint64_t element_bytes_ = 0;
  std::uint64_t grain_bytes_ = 0;
  Rows rows_;
  std::vector<TileAccess> tiles_;
  std::vector<Instruction*> outer_chains_;                       // That point to arrays.
  std::vector<std::pair<Instruction*, std::size_t>> innermost_;  // The indices that change.
  std::vector<PaddedIndex> padded_;
  std::unordered_map<Id, Id> columns_;  // That index, by each pointer that has it.
};

using PaddingPlan = std::vector<SharedArray>;

class PaddingPlanner {
 public:
  PaddingPlanner(Context& context, const FactsByBlock& facts)
      : context_(context),
        facts_(facts),
        gpus_(context.gpus().begin(), context.gpus().end()),
        used_bytes_(analysis::SharedBytesOf(context.module())) {
    if (gpus_.empty()) gpus_ = FindTarget("generic").value_or(Target()).gpus;
    limit_ = context.options().shared_memory_bytes.value_or(
        std::ranges::min(gpus_, {}, &GpuModel::shared_memory_bytes).shared_memory_bytes);
  }

  PaddingPlan Plan() {
    ir::Module& module = context_.module();
    const auto is_tile = [](const Instruction* access) {
      return analysis::IsMatrixLoad(*access) || analysis::IsMatrixStore(*access);
    };
    PaddingPlan plan;
    bool has_tiles = false;
    for (auto& [id, uses] : analysis::FindGlobalUses(module, spv::StorageClass::Workgroup)) {
      if (std::ranges::none_of(uses.accesses, is_tile)) continue;
      has_tiles = true;
      SharedArray array(module, id, std::move(uses));
      if (!ChoosePadding(array) || !context_.Permit(kRowsPadded, &array.variable())) continue;
      *used_bytes_ += array.added_bytes() + kSlack;
      array.PlanIndices(facts_);
      plan.push_back(std::move(array));
    }
    if (!has_tiles) context_.Missed(kNoSharedTiles, nullptr);
    return plan;
  }

 private:
  // What a new size can add to the gap before the next variable.
  static constexpr std::uint64_t kSlack = 32;

  bool ChoosePadding(SharedArray& array) {
    const Instruction* site = &array.variable();
    std::optional<Refusal> refusal = array.FindRows(facts_);
    if (!refusal && !used_bytes_) refusal = {&kOpenSize};
    if (refusal) {
      context_.Missed(*refusal->reason, site, refusal->blocker);
      return false;
    }
    const std::uint64_t bytes = context_.flag_value().value_or(array.BestPaddingFor(gpus_));
    if (bytes == 0) {
      context_.Missed(kNoConflicts, site);
      return false;
    }
    if (bytes % array.grain_bytes() != 0) {
      context_.Missed(kMisaligned, std::to_string(array.grain_bytes()) + " bytes", site);
      return false;
    }
    array.SetPadding(bytes);
    const std::uint64_t needed = *used_bytes_ + array.added_bytes() + kSlack;
    if (needed <= limit_) return true;
    context_.Missed(kNoRoom, std::to_string(needed) + " bytes of " + std::to_string(limit_), site);
    return false;
  }

  Context& context_;
  const FactsByBlock& facts_;
  std::vector<GpuModel> gpus_;
  std::optional<std::uint64_t> used_bytes_;
  std::uint64_t limit_;
};

// A variable must follow its type. That moves up, since drivers lay variables out in their order.
void MoveTypeBefore(ir::Module& module, const Instruction& variable) {
  std::unordered_set<Id> parts;
  for (std::vector<Id> pending = {variable.type}; !pending.empty();) {
    const Instruction& part = module.Def(pending.back());
    pending.pop_back();
    parts.insert(part.result);
    if (part.type != 0) pending.push_back(part.type);
    for (const ir::Operand& operand : part.operands) {
      if (operand.is_id) pending.push_back(operand.word);
    }
  }
  std::stable_partition(std::ranges::find(module.globals, &variable), module.globals.end(),
                        [&](const Instruction* each) { return parts.contains(each->result); });
}

void ApplyPadding(ir::Module& module, PaddingPlan& plan) {
  for (SharedArray& array : plan) {
    array.Apply();
    MoveTypeBefore(module, array.variable());
  }
}

}  // namespace

void Pad(ModuleSteps& steps) {
  const FactsByBlock facts(steps.context());
  const auto plan = [&](Context& context) { return PaddingPlanner(context, facts).Plan(); };
  steps.Run(Step{"pad", plan, ApplyPadding});
}

}  // namespace coopt::passes
