// A space, as it applies to one launch of one kernel.
#pragma once

#include <array>
#include <span>

#include "src/runner/space/expression.hpp"
#include "src/runner/vocabulary.hpp"

namespace coopt::runner {

// The space is for another kernel. The message starts with a place in it.
struct Misfit : Error {
  using Error::Error;
};

// A space with its expressions parsed, which throws Error if one is malformed.
struct ParsedSpace {
  explicit ParsedSpace(formats::Space given);

  formats::Space source;
  std::vector<Expression> derive, let, require, groups;
};

struct SubgroupSizes {
  std::uint32_t own = 0;
  std::uint32_t least = 0, most = 0;  // That can be required. 0 if none can.
};

// One setting of all that a space varies.
struct Point {
  struct Setting {
    std::string name;
    std::optional<std::uint32_t> id;  // Empty for the subgroup size.
    std::int64_t value = 0;
    bool is_changed = false;
  };
  std::vector<Setting> settings;
  std::array<std::uint32_t, 3> groups = {};
  bool needs_tolerance = false;  // The space allows it only with one.

  std::string Name() const;  // "BM=64 BK=16": what it changes.
};

class FittedSpace {
 public:
  // Each axis has the kernel's own value first, and then the others in rising order.
  using Options = std::span<const std::size_t>;

  // Throws Misfit unless the kernel has all that the space names, and the rule gives its grid.
  FittedSpace(ParsedSpace space, const Words& module, const Workload& workload,
              SubgroupSizes sizes);

  const formats::Space& source() const { return space_.source; }
  const Point& own_point() const { return own_point_; }
  // The requirement that the kernel's own values fail, with its place; or nothing.
  const std::string& own_failure() const { return own_failure_; }

  // For each axis, its options by rising value.
  std::vector<std::vector<std::size_t>> Orders() const;
  // Empty if it fails a requirement.
  std::optional<Point> At(Options options) const;
  // The nearest to a recipe's values.
  std::vector<std::size_t> OptionsOf(const Recipe& recipe) const;

 private:
  // A constant, or the subgroup size.
  struct Knob {
    std::string name;
    std::optional<std::uint32_t> id;
    Scalar type = Scalar::kU32;
    std::int64_t own = 0;
    std::vector<std::string> names;    // In expressions.
    std::vector<std::int64_t> values;  // If it is varied.
  };

  void AddNames(const reflect::ModuleInfo& module, const Workload& workload);
  Knob KnobFor(const formats::Space::Placed& name) const;
  void RequireNames(const Expression& expression) const;
  bool CanHold(const Knob& knob, std::int64_t value) const;
  // Goes on after a failure, the first of which it puts in `failed`.
  Point Evaluate(Options options, Numbers numbers, const Expression*& failed) const;

  ParsedSpace space_;
  SubgroupSizes sizes_;
  std::array<std::uint32_t, 3> own_groups_;
  std::vector<Knob> all_, varied_, derived_;
  Numbers numbers_;  // With the kernel's own values.
  std::string own_failure_;
  Point own_point_;
};

}  // namespace coopt::runner
