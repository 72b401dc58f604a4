// Random operands for statements: numbers, conditions, tiles and places in memory.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tests/differential/program.hpp"
#include "tests/differential/random.hpp"

namespace coopt::differential {

struct Scalar {
  std::string name;
  Level level;
  bool assignable = false;
};

// A tile, or an array of them if it has a length.
struct TileVariable {
  std::string name;
  std::optional<Expression> length;
};

// What the code at some point may use and do.
struct Scope {
  Level level = Level::kWorkgroup;
  int depth = 0;
  std::vector<Scalar> scalars;
  std::vector<std::string> counters;  // Of the enclosing loops; also among the scalars.
  std::vector<TileVariable> tiles;
  std::size_t callable = 0;  // This many functions are declared.
  bool in_main = false;
  // A jump makes the rest of its construct as divergent as the jump is, so it is allowed only at
  // the level that the construct was generated for.
  std::optional<Level> break_level;
  std::optional<Level> continue_level;
  Level return_level = Level::kWorkgroup;
};

// A tile in memory, at offset + the sum of the terms, in words.
struct Place {
  View view;
  std::uint32_t offset = 0;
  std::vector<std::pair<Expression, std::uint32_t>> terms;  // Each with its factor.
  Expression stride = Constant(8);
  bool column_major = false;

  bool DiffersBySubgroup() const;
  // The same place of the subgroup with the next id.
  Place OfNextSubgroup() const;
};

class Operands {
 public:
  Operands(Random& random, std::vector<View> views, std::uint32_t elements)
      : random_(random), views_(std::move(views)), elements_(elements) {}

  // A number that is rarely above 5, and is the same throughout `level`.
  Expression Small(const Scope& scope, Level level);
  // Often one that was used before.
  Expression Condition(const Scope& scope, Level level);

  // These name a variable for `user`, and add any index to what it reads.
  std::string Tile(const Scope& scope, Statement& user);
  std::string Element(const Scope& scope, Statement& user);

  // Mostly a place that was used before, or one that nearly is.
  Place AnyPlace(const Scope& scope, bool writable);
  Place NewPlace(const Scope& scope, bool writable);
  // Later places may be this one, or near it.
  void Remember(const Place& place) { places_.push_back(place); }
  // A place that may or may not overlap the given one.
  Place Near(Place place, const Scope& scope);
  // The place's first element in its view, in one of several equal spellings.
  Expression Index(const Place& place);

 private:
  Expression Atom(const Scope& scope, Level level);
  Expression NewCondition(const Scope& scope, Level level);
  Expression Scale(const Expression& value, std::uint32_t factor);
  View AnyView(bool writable);

  Random& random_;
  std::vector<View> views_;
  std::uint32_t elements_;  // That one invocation holds of a tile.
  std::vector<Place> places_;
  std::vector<std::pair<Expression, Level>> conditions_;
};

}  // namespace coopt::differential
