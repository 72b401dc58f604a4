#include "src/analysis/describe.hpp"

#include <sstream>

#include "src/ir/constants.hpp"
#include "src/ir/source_line.hpp"

namespace coopt::analysis {
namespace {

std::ostream& operator<<(std::ostream& out, Scope scope) {
  return out << std::array{"invocation", "subgroup", "workgroup"}[static_cast<int>(scope)];
}

std::ostream& operator<<(std::ostream& out, Root root) {
  out << std::array{"constant", "function", "private", "other", "workgroup", "buffer"}
          [static_cast<int>(root.space)];
  return root.group == Root::kAnywhere ? out << " (any)" : out << " %" << root.group;
}

void DescribeFootprint(std::ostream& out, FunctionAnalyses& analyses, Instruction& instruction) {
  const Footprint* footprint = analyses.footprints().Of(instruction);
  if (footprint == nullptr) {
    out << "; anywhere in it";
    return;
  }
  out << "; " << footprint->lines << " x " << footprint->line_bytes << " bytes, "
      << footprint->pitch << " apart, at " << ir::SignExtend(footprint->address.constant, 32);
  for (const Term& term : footprint->address.terms) {
    out << " + " << ir::SignExtend(term.coefficient, 32);
    const auto& factors = analyses.values()[term.atom].factors;
    for (const Number atom : factors.empty() ? ir::SmallVector<Number, 4>{term.atom} : factors) {
      out << " * %" << analyses.values()[atom].source->result;
    }
    const Range range = analyses.ranges().Of(term.atom, *instruction.block);
    if (range != Range()) out << " [" << range.low << ", " << range.high << "]";
  }
  if (!analyses.footprints().MayOverlap(instruction, instruction, Party::kOtherSubgroup,
                                        kAllStable)) {
    out << "; one subgroup's own";
  }
}

void DescribeEffects(std::ostream& out, FunctionAnalyses& analyses, Instruction& instruction) {
  const Effects effects = analyses.effects().Of(instruction);
  std::ostringstream text;
  for (const auto& [verb, roots] :
       {std::pair(" reads ", &effects.reads), {" writes ", &effects.writes}}) {
    for (const Root root : *roots) {
      if (root.is_shared()) text << verb << root;
    }
  }
  if (effects.barrier != Scope::kInvocation) text << " " << effects.barrier << " barrier";
  if (effects.fence) text << " fence";
  if (text.view().empty()) return;
  out << "    ";
  if (instruction.result != 0) out << "%" << instruction.result << " = ";
  out << ir::NameOf(instruction.opcode) << ":" << text.view();
  if (ViewAccess(analyses.module(), instruction)) DescribeFootprint(out, analyses, instruction);
  out << "\n";
}

}  // namespace

std::string Describe(FunctionAnalyses& analyses, std::span<const GpuModel> gpus) {
  std::ostringstream out;
  out << "function %" << analyses.function().id() << "\n";
  const Liveness liveness(analyses);
  for (const GpuModel& gpu : gpus) {
    out << "  registers on " << gpu.name << ": " << std::ranges::max(liveness.Pressure(gpu))
        << " live + " << gpu.reserved_registers << " reserved, of " << gpu.registers << "\n";
  }
  for (const Block* block : analyses.cfg().blocks()) {
    out << "  block %" << block->label << ": uniform per " << analyses.uniformity().OfBlock(*block);
    if (const Loop* loop = analyses.cfg().LoopOf(*block))
      out << ", in loop %" << loop->header->label;
    out << "\n";
    for (Instruction* instruction : block->instructions)
      DescribeEffects(out, analyses, *instruction);
  }
  return out.str();
}

}  // namespace coopt::analysis
