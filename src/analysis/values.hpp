// Value numbering, on demand. Where one of two values with the same number dominates the other,
// they are equal, or for floats, one will do for the other. It changes nothing in the module.
//
//   %a = OpIAdd %base %16        Integers are polynomials over atoms, modulo 2 to their width,
//   %b = OpIMul %a %4            so %b and %d are both 4 * %base + 64.
//   %c = OpShiftLeftLogical %base %2
//   %d = OpIAdd %64 %c           Calls, matrix loads and phis are atoms of their own, but two
//                                phis that make the same Choice are one.
#pragma once

#include "src/analysis/choices.hpp"
#include "src/analysis/events.hpp"
#include "src/analysis/paths.hpp"
#include "src/ir/small_vector.hpp"

namespace coopt::analysis {

using Number = std::uint32_t;

struct Term {
  Number atom;
  std::uint64_t coefficient;

  bool operator==(const Term&) const = default;
};

struct Polynomial {
  std::uint64_t constant = 0;
  ir::SmallVector<Term, 4> terms;  // Sorted by atom, with no zero coefficient.

  // Adds `other` times `factor`, modulo 2 to the `width`.
  void Add(const Polynomial& other, std::uint64_t factor, std::uint32_t width);
  std::uint64_t CoefficientOf(Number atom) const;
};

class ValueNumbering {
 public:
  struct Value {
    const Instruction* source = nullptr;  // The first that got this number; null for a product.
    Polynomial sum;                       // Empty for an atom.
    bool is_atom = true;
    ir::SmallVector<Number, 4> factors;  // For an atom that is a product of others.
    // It keeps its value in any code that starts at this position or later, and loops only there.
    std::uint32_t settled_at = 0;
    bool is_rounded = false;  // Those with this number may differ in their rounding.
  };

  ValueNumbering(const ir::Module& module, const Cfg& cfg, const ModuleEffects& effects,
                 const MemoryEvents& events, Paths& paths);

  Number Of(Id id);
  const Value& operator[](Number number) const { return *values_[number]; }
  Polynomial SumOf(Number number) const;
  // For two values of which the first dominates the second, and has been found to equal it.
  void Equate(Id first, Id second);

  // Equal for two instructions with the same opcode, type, operands and decorations, whatever
  // else their results depend on.
  Number OfOperation(const Instruction& instruction);
  // Equal for two loads or stores of the same type, address, layout and stride.
  Number OfPlace(const Access& access);

 private:
  using Key = ir::SmallVector<std::uint32_t, 20>;
  using KeyView = std::span<const std::uint32_t>;
  struct KeyTraits {
    std::size_t operator()(KeyView key) const;
    bool operator()(KeyView a, KeyView b) const { return std::ranges::equal(a, b); }
  };
  static constexpr Number kNone = 0;

  Number& Slot(const Instruction& definition);
  bool FollowsFromOperands(const Instruction& definition) const;
  bool DependsOnRounding(const Instruction& definition);
  Number Compute(Instruction& definition);
  std::optional<Number> ComputeInteger(const Instruction& definition, std::uint32_t width);
  std::optional<Polynomial> Multiply(const Polynomial& left, const Polynomial& right,
                                     std::uint32_t width);
  Number ComputeChain(const Instruction& chain);
  Number ComputeChoice(const Instruction& phi, const Choice& choice);
  Number ComputeLoad(Instruction& load);
  Number ComputeOperation(const Instruction& definition);
  Number Known(Id id) { return Slot(module_.Def(id)); }

  Number Add(Value&& value);
  Number Fresh(const Instruction& source);
  // `make` gives the value, if the key is new.
  template <typename Make>
  Number Intern(const Key& key, Make make);
  Number InternSum(const Polynomial& sum, std::uint32_t width, const Instruction& source);

  const ir::Module& module_;
  const Cfg& cfg_;
  const ModuleEffects& effects_;
  const MemoryEvents& events_;
  Paths& paths_;
  std::vector<Number> by_position_;
  std::pmr::monotonic_buffer_resource arena_;
  std::pmr::unordered_map<Id, Number> globals_{&arena_};
  std::pmr::deque<Value> storage_{&arena_};
  std::vector<const Value*> values_;
  std::pmr::unordered_map<KeyView, Number, KeyTraits, KeyTraits> interned_{&arena_};
  std::pmr::unordered_map<Number, std::pmr::vector<const Instruction*>> loads_by_pointer_{&arena_};
};

}  // namespace coopt::analysis
