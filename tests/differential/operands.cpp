#include "tests/differential/operands.hpp"

#include <algorithm>
#include <bit>

namespace coopt::differential {
namespace {

bool Mentions(const Expression& expression, const std::string& name) {
  return expression.name == name ||
         std::ranges::any_of(expression.operands,
                             [&](const Expression& operand) { return Mentions(operand, name); });
}

bool IsVisible(const Expression& expression, const Scope& scope) {
  if (expression.kind == Expression::Kind::kVariable) {
    return std::ranges::count(scope.scalars, expression.name, &Scalar::name) > 0;
  }
  return std::ranges::all_of(expression.operands,
                             [&](const Expression& operand) { return IsVisible(operand, scope); });
}

}  // namespace

bool Place::DiffersBySubgroup() const {
  return std::ranges::any_of(
      terms, [](const auto& term) { return Mentions(term.first, "gl_SubgroupID"); });
}

Place Place::OfNextSubgroup() const {
  Place next = *this;
  for (const auto& [term, factor] : terms) {
    if (term.name == "gl_SubgroupID" || term.name == "subgroup") next.offset += factor;
  }
  return next;
}

Expression Operands::Atom(const Scope& scope, Level level) {
  const bool wants_counter = random_.Percent(50);
  const bool wants_variety = random_.Percent(60);
  std::vector<std::string> allowed;
  std::vector<std::string> wanted;
  for (const Scalar& scalar : scope.scalars) {
    if (scalar.level > level) continue;
    allowed.push_back(scalar.name);
    const bool is_counter = std::ranges::count(scope.counters, scalar.name) > 0;
    const bool varies = level != Level::kWorkgroup && scalar.level == level;
    if (wants_counter ? is_counter : wants_variety && varies) wanted.push_back(scalar.name);
  }
  return Variable(random_.Pick(wanted.empty() ? allowed : wanted));
}

Expression Operands::Small(const Scope& scope, Level level) {
  Expression atom = Atom(scope, level);
  Expression constant = Constant(random_.Below(4));
  switch (random_.Below(16)) {
    case 0:
      return constant;
    case 1:
      return Apply(atom, random_.Pick({"&", "^", "|", "min", "+"}), constant);
    case 2:
      return Apply(Apply(atom, random_.Pick({"+", "-", "*"}), Atom(scope, level)), "&",
                   Constant(3));
    case 3:
      return Apply(atom, random_.Pick({"/", "%", ">>"}), Constant(1 + random_.Below(2)));
    case 4:
      return Apply(Read({"src", Root::kSrc}, atom), "&", Constant(3));
    case 5:
      return Read(random_.Pick<View>(
                      {{"shared_cells", Root::kSharedCells}, {"buffer_cells", Root::kBufferCells}}),
                  Constant(random_.Below(2)));
    case 6: {
      // glslang branches, unless both sides are trivial.
      const Expression condition = Condition(scope, level);
      return Select(condition, Apply(atom, "&", Constant(3)), constant);
    }
    default:
      return atom;
  }
}

Expression Operands::Condition(const Scope& scope, Level level) {
  if (!conditions_.empty() && random_.Percent(25)) {
    const auto [known, its_level] = random_.Pick(conditions_);
    if (its_level <= level && IsVisible(known, scope)) return known;
  }
  const Expression condition = NewCondition(scope, level);
  conditions_.emplace_back(condition, level);
  return condition;
}

Expression Operands::NewCondition(const Scope& scope, Level level) {
  const Expression left = Small(scope, level);
  const Expression right = random_.Percent(70) ? Constant(random_.Below(3)) : Small(scope, level);
  Expression comparison = Apply(left, random_.Pick({"<", "<=", ">", "==", "!=", "!="}), right);
  if (random_.Percent(85)) return comparison;
  const char* connective = random_.Pick({"&&", "||"});
  return Apply(comparison, connective, Condition(scope, level));
}

std::string Operands::Tile(const Scope& scope, Statement& user) {
  const TileVariable tile = random_.Pick(scope.tiles);
  if (!tile.length) return tile.name;
  Expression index = Constant(random_.Below(2));
  if (random_.Percent(scope.counters.empty() ? 10 : 60)) {
    index = Apply(Small(scope, Level::kSubgroup), "%", *tile.length);
  }
  user.reads.push_back(index);
  return tile.name + "[" + Print(index) + "]";
}

std::string Operands::Element(const Scope& scope, Statement& user) {
  const std::string tile = Tile(scope, user);
  Expression index = Constant(random_.Below(random_.Pick({std::min(2U, elements_), elements_})));
  if (random_.Percent(20)) {
    index = Apply(Small(scope, Level::kInvocation), "%", Constant(elements_));
  }
  user.reads.push_back(index);
  return tile + "[" + Print(index) + "]";
}

View Operands::AnyView(bool writable) {
  if (!writable && random_.Percent(35)) return {"src", Root::kSrc};
  return random_.Pick(views_);
}

Place Operands::NewPlace(const Scope& scope, bool writable) {
  Place place = {.view = AnyView(writable), .offset = 64 * random_.Below(3)};
  place.column_major = random_.Percent(20);
  if (random_.Percent(writable ? 85 : 45)) {
    // Slots side by side, with gaps, interleaved line by line, and overlapping.
    const auto [pitch, stride] = random_.Pick<std::pair<std::uint32_t, std::uint32_t>>(
        {{64, 8}, {64, 8}, {64, 8}, {128, 8}, {128, 16}, {96, 12}, {8, 16}, {60, 8}, {64, 12}});
    place.terms.emplace_back(Variable("gl_SubgroupID"), pitch);
    place.stride = Constant(stride);
    // Two terms of one id.
    if (random_.Percent(15)) {
      place.terms.emplace_back(Variable("subgroup"), random_.Pick({64U, 64U, 128U}));
      place.offset = 0;
    }
  }
  if (random_.Percent(40)) {
    const Expression term = Small(scope, random_.Pick({Level::kWorkgroup, Level::kSubgroup}));
    place.terms.emplace_back(term, random_.Pick({4U, 8U, 32U, 64U, 64U}));
  }
  if (random_.Percent(5)) {
    place.stride = Apply(Constant(8), "+", Scale(Small(scope, Level::kWorkgroup), 4));
  } else if (random_.Percent(5)) {
    place.stride = Select(Condition(scope, Level::kWorkgroup),
                          Apply(Variable("one"), "*", place.stride), Constant(8));
  }
  places_.push_back(place);
  return place;
}

Place Operands::Near(Place place, const Scope& scope) {
  switch (random_.Below(10)) {
    case 0:
      place.column_major = !place.column_major;
      break;
    case 1:
      place.stride = Constant(random_.Pick({0U, 4U, 8U, 12U, 16U}));
      break;
    case 2:
      if (place.view.root != Root::kSrc) place.view = AnyView(true);
      break;
    case 3:
      for (auto& [term, factor] : place.terms) {
        if (term.name == "gl_SubgroupID") term = Apply(Constant(1), "-", term);
      }
      break;
    case 4:
      place.terms.emplace_back(Small(scope, Level::kSubgroup), random_.Pick({4U, 64U}));
      break;
    case 5:
      place = place.OfNextSubgroup();
      break;
    case 6:
      if (!place.terms.empty()) place.terms.back().second *= 2;
      break;
    default:
      const std::uint32_t distance = random_.Pick({4U, 8U, 56U, 60U, 64U, 64U, 120U, 128U});
      const bool goes_back = place.offset >= distance && random_.Percent(50);
      place.offset = goes_back ? place.offset - distance : place.offset + distance;
  }
  places_.push_back(place);
  return place;
}

Place Operands::AnyPlace(const Scope& scope, bool writable) {
  std::vector<Place> known;
  for (const Place& place : places_) {
    const auto is_visible = [&](const auto& term) { return IsVisible(term.first, scope); };
    if ((!writable || place.view.root != Root::kSrc) && IsVisible(place.stride, scope) &&
        std::ranges::all_of(place.terms, is_visible)) {
      known.push_back(place);
    }
  }
  if (known.empty() || random_.Percent(20)) return NewPlace(scope, writable);
  const Place place = random_.Percent(40) ? known.back() : random_.Pick(known);
  return random_.Percent(25) ? Near(place, scope) : place;
}

Expression Operands::Scale(const Expression& value, std::uint32_t factor) {
  if (std::has_single_bit(factor) && random_.Percent(20)) {
    return Apply(value, "<<", Constant(std::countr_zero(factor)));
  }
  if (random_.Percent(20)) return Apply(Constant(factor), "*", value);
  return Apply(value, "*", Constant(factor));
}

Expression Operands::Index(const Place& place) {
  const std::uint32_t unit = place.view.element_words;
  // Sometimes a sum that wraps around on the way.
  const std::uint32_t detour = random_.Percent(5) ? 64 : 0;
  Expression index = Constant(place.offset / unit - detour);
  for (const auto& [term, factor] : place.terms) {
    const Expression scaled = Scale(term, factor / unit);
    index = random_.Percent(50) ? Apply(index, "+", scaled) : Apply(scaled, "+", index);
  }
  return detour != 0 ? Apply(index, "+", Constant(detour)) : index;
}

}  // namespace coopt::differential
