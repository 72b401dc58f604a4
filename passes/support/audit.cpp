#include "passes/support/audit.hpp"

#include "src/analysis/verify.hpp"

namespace coopt::passes {
namespace {

[[noreturn]] void Accuse(std::string_view name, std::string_view deed) {
  throw BrokenContract("'" + std::string(name) + "' " + std::string(deed));
}

template <typename Check>
void Verify(std::string_view name, Check check) {
  try {
    check();
  } catch (const ir::MalformedModule& error) {
    Accuse(name, std::string("left the module malformed: ") + error.what());
  }
}

bool NamesEachPredecessor(const analysis::Cfg& cfg, const ir::Instruction& phi) {
  const auto predecessors = cfg.Predecessors(*phi.block);
  return ir::EdgeCount(phi) == predecessors.size() &&
         std::ranges::all_of(predecessors, [&](const ir::Block* from) {
           return ir::IncomingValue(phi, from->label) != 0;
         });
}

// All else in a Cfg follows from these.
bool HaveOneShape(const analysis::Cfg& a, const analysis::Cfg& b) {
  const auto ends = [](const analysis::Construct& each) {
    return std::tuple(each.header, each.merge, each.continue_target, each.escapes);
  };
  return std::ranges::equal(a.blocks(), b.blocks()) &&
         std::ranges::equal(a.constructs(), b.constructs(), {}, ends, ends) &&
         std::ranges::all_of(a.blocks(), [&](const ir::Block* block) {
           return std::ranges::equal(a.Successors(*block), b.Successors(*block));
         });
}

bool Covers(const analysis::Effects& kept, const analysis::Effects& fresh) {
  return std::ranges::all_of(fresh.reads, [&](auto root) { return kept.MayRead(root); }) &&
         std::ranges::all_of(fresh.writes, [&](auto root) { return kept.MayWrite(root); }) &&
         kept.barrier >= fresh.barrier && kept.fence >= fresh.fence && kept.polls >= fresh.polls &&
         kept.pinned >= fresh.pinned && kept.publishes >= fresh.publishes;
}

}  // namespace

Audit::Audit(const ir::Module& module, bool bindings_alias)
    : module_(module), bindings_alias_(bindings_alias) {
  Accept();
}

void Audit::Accept() {
  accepted_globals_ = module_.globals.size();
  accepted_ = Fingerprint();
}

std::uint64_t Audit::Fingerprint() const {
  std::uint64_t hash = 0;
  const auto mix = [&](std::uint64_t word) {
    hash = (hash ^ hash >> 32 ^ word) * 0x9E3779B97F4A7C15 + 1;
  };
  const auto add = [&](std::span<ir::Instruction* const> instructions) {
    for (const ir::Instruction* each : instructions) {
      mix(std::uint64_t{static_cast<std::uint32_t>(each->opcode)} << 32 | each->type);
      mix(std::uint64_t{each->result} << 32 | each->replacement << 1 | (each->removed ? 1 : 0));
      for (const ir::Operand& operand : each->operands) mix(operand.word);
    }
  };
  add(module_.preamble);
  add(module_.names);
  add(module_.annotations);
  add(std::span(module_.globals).first(std::min(accepted_globals_, module_.globals.size())));
  add(module_.epilogue);
  for (const ir::Function& function : module_.functions) {
    add(function.prologue);
    for (const ir::Block* block : function.all_blocks()) {
      mix(block->label);
      add(block->instructions);
    }
  }
  return hash;
}

void Audit::ExpectUnchanged(std::string_view name, std::string_view when) const {
  if (Fingerprint() != accepted_) Accuse(name, "changed the module " + std::string(when));
}

void Audit::ExpectOrdered(std::string_view name, const ir::Function& function) const {
  Verify(name, [&] {
    const analysis::Cfg cfg(module_, function);
    analysis::VerifyDominance(module_, cfg);
    for (const ir::Block* block : cfg.blocks()) {
      for (const ir::Instruction* phi : block->phis()) {
        if (!NamesEachPredecessor(cfg, *phi)) Accuse(name, "left a phi with the wrong edges");
      }
    }
  });
}

void Audit::ExpectKeptCfg(std::string_view name, const analysis::FunctionAnalyses& analyses) const {
  const analysis::Cfg* kept = analyses.kept_cfg();
  Verify(name, [&] {
    if (kept != nullptr && !HaveOneShape(*kept, analysis::Cfg(module_, analyses.function()))) {
      Accuse(name, "changed the control flow that it claims to preserve");
    }
  });
}

void Audit::ExpectKeptEffects(std::string_view name,
                              const analysis::FunctionAnalyses& analyses) const {
  const analysis::ModuleEffects fresh(module_, bindings_alias_);
  const ir::Id function = analyses.function().id();
  if (!Covers(analyses.effects().Summary(function), fresh.Summary(function))) {
    Accuse(name, "gave its function an effect that it did not have");
  }
}

void Audit::ExpectWellFormed(std::string_view name) {
  Verify(name, [&] { analysis::VerifyLayout(module_); });
  Accept();
}

}  // namespace coopt::passes
