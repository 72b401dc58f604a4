// What single instructions do to intervals, and which bytes of buffers they touch.
#pragma once

#include <functional>

#include "src/reflect/interval.hpp"
#include "src/reflect/reach.hpp"
#include "src/reflect/specialized_module.hpp"

namespace coopt::reflect {

// An integer, a boolean, a vector of them or a tensor layout, by its parts. Or a pointer.
struct Bounds {
  std::vector<Interval> parts;  // Those that it lacks may be anything.
  // The variable that it points into. Its one part is then the byte, or the component of a vector.
  ir::Id root = 0;

  Interval part(std::size_t index = 0) const {
    return index < parts.size() ? parts[index] : Interval();
  }
  bool operator==(const Bounds&) const = default;
};

// What is known of variables at some point. One that is absent may hold anything.
using Knowledge = std::map<ir::Id, Bounds>;

Bounds Hull(Bounds one, const Bounds& other);

class IntervalMachine {
 public:
  IntervalMachine(const SpecializedModule& module, const DispatchFacts& facts);

  // The built-in variables.
  Knowledge Inputs(const std::array<std::uint32_t, 3>& local_size);

  // For anything but calls, phis and branches.
  void Execute(const Instruction& instruction, Knowledge& known);
  // For a value that goes where it cannot be followed. If it is a pointer, it may be used for
  // anything.
  void LetEscape(const Bounds& value, Knowledge& known);

  Bounds& operator[](ir::Id id) { return values_.at(id); }
  const std::map<Slot, Reach>& reach() const { return reach_; }

 private:
  spv::StorageClass StorageOf(const Bounds& pointer) const;
  std::uint32_t WidthOf(ir::Id type) const;
  std::size_t PartsOf(ir::Id type) const;
  Interval Number(ir::Id id, bool is_signed = false) const;
  std::uint64_t BytesOf(ir::Id type) const;

  Bounds Evaluate(const Instruction& instruction, Knowledge& known);
  Bounds Compute(const Instruction& instruction);
  using Operands = std::array<Interval, 3>;
  Interval ForEachWorkgroup(const Operands& operands,
                            const std::function<Interval(const Operands&)>& operation);
  Interval Tabulate(const std::function<Interval(std::size_t)>& value_in);
  Bounds Rearrange(const Instruction& instruction) const;
  Bounds ShapeTensor(const Instruction& instruction) const;
  Bounds Descend(Bounds pointer, ir::Id type, std::span<const ir::Operand> indices) const;
  Bounds Load(const Bounds& pointer, ir::Id type, const Knowledge& known);
  void Store(const Bounds& pointer, ir::Id value, Knowledge& known);
  Interval TileBytes(const Instruction& access, const Instruction& matrix,
                     std::size_t layout) const;
  Interval TensorBytes(const Instruction& access) const;
  void Touch(const Bounds& pointer, Interval bytes, bool is_read);

  const SpecializedModule& module_;
  const DispatchFacts& facts_;
  const std::unordered_map<ir::Id, Layout> layouts_;
  std::vector<Bounds> values_;  // By id.
  std::vector<std::vector<std::int64_t>> tables_;
  std::map<Slot, Reach> reach_;
};

}  // namespace coopt::reflect
