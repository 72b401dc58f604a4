#include "src/runner/space/fitted_space.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "src/formats/contents.hpp"
#include "src/formats/settings.hpp"
#include "src/ir/number_text.hpp"

namespace coopt::runner {
namespace {

constexpr const char* kSubgroupName = "subgroup_size";

std::string SpelledGrid(const std::array<std::uint32_t, 3>& groups) {
  return std::to_string(groups[0]) + "," + std::to_string(groups[1]) + "," +
         std::to_string(groups[2]);
}

}  // namespace

ParsedSpace::ParsedSpace(formats::Space given) : source(std::move(given)) {
  for (const auto& each : source.derive) derive.emplace_back(each.expression);
  for (const auto& each : source.let) let.emplace_back(each.expression);
  for (const auto& each : source.require) require.emplace_back(each);
  for (const auto& each : source.groups) groups.emplace_back(each);
}

std::string Point::Name() const {
  std::string name;
  for (const Setting& each : settings) {
    if (each.is_changed)
      name += (name.empty() ? "" : " ") + each.name + "=" + std::to_string(each.value);
  }
  return name;
}

FittedSpace::FittedSpace(ParsedSpace space, const Words& module, const Workload& workload,
                         SubgroupSizes sizes)
    : space_(std::move(space)), sizes_(sizes), own_groups_(workload.groups) {
  AddNames(reflect::Reflect(module, formats::ResolveSettings(workload, module).spec,
                            workload.entry_point),
           workload);
  for (const auto& [name, values] : source().vary) {
    Knob knob = KnobFor(name);
    for (const std::int64_t value : values) {
      if (value != knob.own && CanHold(knob, value)) knob.values.push_back(value);
      if (knob.id && !CanHold(knob, value))
        throw Misfit(name.place + ": " + name.text + " is " + ir::Name(knob.type) +
                     ", and cannot hold " + std::to_string(value));
    }
    std::ranges::sort(knob.values);
    knob.values.erase(std::ranges::unique(knob.values).begin(), knob.values.end());
    knob.values.insert(knob.values.begin(), knob.own);
    varied_.push_back(std::move(knob));
  }
  for (std::size_t i = 0; const auto& [name, expression] : source().derive) {
    derived_.push_back(KnobFor({name, expression.place}));
    RequireNames(space_.derive[i++]);
  }
  for (std::size_t i = 0; const auto& [name, expression] : source().let) {
    RequireNames(space_.let[i++]);
    if (!numbers_.emplace(name, NAN).second)
      throw Misfit(expression.place + ": the name " + name + " is taken");
  }
  for (const auto* list : {&space_.require, &space_.groups}) {
    for (const Expression& each : *list) RequireNames(each);
  }

  const Expression* failed = nullptr;
  const Point own = Evaluate(std::vector<std::size_t>(varied_.size()), numbers_, failed);
  own_point_ = own;
  for (std::size_t i = 0; i < derived_.size(); ++i)
    own_point_.settings[varied_.size() + i] = {derived_[i].name, derived_[i].id, derived_[i].own};
  // The first options stand for the kernel as it is, so what the space derives from those needs
  // another.
  if (!own.Name().empty()) varied_[0].values.push_back(varied_[0].own);
  for (std::size_t i = 0; i < derived_.size() && failed == nullptr; ++i) {
    if (own.settings[varied_.size() + i].is_changed) failed = &space_.derive[i];
  }
  if (failed != nullptr)
    own_failure_ = failed->source().place + ": the kernel's own values do not meet '" +
                   failed->source().text + "'";
  for (std::size_t i = 0; i < space_.groups.size(); ++i) {
    if (own.groups[i] == own_groups_[i]) continue;
    const bool is_other_kernel = failed != nullptr && failed != &space_.groups[i];
    throw Misfit(is_other_kernel
                     ? own_failure_
                     : space_.groups[i].source().place +
                           ": with the kernel's own values, the rule gives the grid " +
                           SpelledGrid(own.groups) + ", not " + SpelledGrid(own_groups_));
  }
}

// Where two have one name, the first counts.
void FittedSpace::AddNames(const reflect::ModuleInfo& module, const Workload& workload) {
  const auto add = [&](const std::string& name, double value) {
    return numbers_.emplace(name, value).second;
  };
  const auto add_name = [&](Knob& knob, const std::string& name) {
    if (name.empty() || !add(name, static_cast<double>(knob.own))) return;
    knob.names.push_back(name);
    add("own_" + name, static_cast<double>(knob.own));
    add("has_" + name, 1);
  };
  for (std::size_t i = 0; i < own_groups_.size(); ++i)
    add(std::string("groups_") + "xyz"[i], own_groups_[i]);
  add("has_tolerance", workload.tolerance ? 1 : 0);
  add_name(all_.emplace_back(Knob{.own = sizes_.own}), kSubgroupName);
  for (const auto& [id, constant] : module.spec_constants) {
    if (IsFloat(constant.type) || !constant.has_one_value || !constant.has_one_size) continue;
    add_name(all_.emplace_back(Knob{.id = id,
                                    .type = constant.type,
                                    .own = std::llround(Decode(constant.type, constant.bits))}),
             "c" + std::to_string(id));
  }
  for (const auto& [name, id] : source().constants) {
    const auto knob = std::ranges::find(all_, id, &Knob::id);
    if (knob == all_.end())
      throw Misfit(name.place + ": the kernel has no integer constant " + std::to_string(id));
    add_name(*knob, name.text);
  }
  for (Knob& knob : std::span(all_).subspan(1))
    add_name(knob, module.spec_constants.at(knob.id.value()).name);

  constexpr std::uint32_t kWord = sizeof(std::uint32_t);
  const std::uint64_t words = (module.push_constants.size + kWord - 1) / kWord;
  Bytes push = formats::PackValues(workload.push);
  push.resize(words * kWord);
  add("push_words", static_cast<double>(words));
  for (const reflect::Field& field : module.push_constants.fields) {
    if (IsFloat(field.type) || field.pointee) continue;
    formats::ForEachOffset(field, push.size(), [&](std::uint64_t offset) {
      const double value = Decode(field.type, ReadBits(field.type, &push[offset]));
      if (field.count == 1) add(field.name, value);
      if (SizeOf(field.type) == kWord) add("p" + std::to_string(offset / kWord), value);
    });
  }
  for (std::uint64_t i = 0; i < words; ++i)
    add("p" + std::to_string(i), static_cast<double>(ReadBits(Scalar::kU32, &push[i * kWord])));
  for (const std::string& capability : module.capabilities) add("has_" + capability, 1);
}

FittedSpace::Knob FittedSpace::KnobFor(const formats::Space::Placed& name) const {
  std::string known;
  for (Knob knob : all_) {
    known += (known.empty() ? "" : ", ") + (knob.names.empty() ? "" : knob.names.back());
    if (std::ranges::count(knob.names, name.text) == 0) continue;
    if (std::ranges::count(varied_, knob.id, &Knob::id) +
            std::ranges::count(derived_, knob.id, &Knob::id) !=
        0)
      throw Misfit(name.place + ": " + name.text + " is set twice");
    knob.name = name.text;
    return knob;
  }
  throw Misfit(name.place + ": the kernel has no integer constant '" + name.text + "'; there are " +
               known);
}

// An expression may use what the kernel lacks, if it also asks whether it has that.
void FittedSpace::RequireNames(const Expression& expression) const {
  const std::vector<std::string> names = expression.names();
  for (const std::string& name : names) {
    if (numbers_.contains(name) || name.starts_with("has_") ||
        std::ranges::count(names, "has_" + name) != 0)
      continue;
    throw Misfit(expression.source().place + ": '" + name +
                 "' is no integer constant or push constant of the kernel");
  }
}

bool FittedSpace::CanHold(const Knob& knob, std::int64_t value) const {
  if (value == knob.own) return true;
  if (knob.id) return ir::ParseNumber(knob.type, std::to_string(value)).has_value();
  return value > 0 && value >= sizes_.least && value <= sizes_.most &&
         std::has_single_bit(static_cast<std::uint64_t>(value));
}

Point FittedSpace::Evaluate(Options options, Numbers numbers, const Expression*& failed) const {
  Point point = {.groups = own_groups_};
  const auto set = [&](const Knob& knob, std::int64_t value) {
    for (const std::string& name : knob.names) numbers[name] = static_cast<double>(value);
    point.settings.push_back({knob.name, knob.id, value, value != knob.own});
  };
  const auto demand = [&](bool holds, const Expression& expression) {
    if (!holds && failed == nullptr) failed = &expression;
    return holds;
  };
  for (std::size_t i = 0; i < varied_.size(); ++i)
    set(varied_[i], varied_[i].values.at(options[i]));
  for (std::size_t i = 0; i < derived_.size(); ++i) {
    const auto value = space_.derive[i].Evaluate(numbers);
    demand(value && CanHold(derived_[i], *value), space_.derive[i]);
    set(derived_[i], value.value_or(derived_[i].own));
  }
  for (std::size_t i = 0; i < space_.let.size(); ++i) {
    if (const auto value = space_.let[i].Evaluate(numbers))
      numbers[source().let[i].name] = static_cast<double>(*value);
  }
  for (const Expression& each : space_.require)
    demand(each.Evaluate(numbers).value_or(0) != 0, each);
  for (std::size_t i = 0; i < space_.groups.size(); ++i) {
    const std::int64_t count = space_.groups[i].Evaluate(numbers).value_or(0);
    point.groups[i] = demand(count > 0 && count <= UINT32_MAX, space_.groups[i])
                          ? static_cast<std::uint32_t>(count)
                          : 0;
  }
  return point;
}

std::optional<Point> FittedSpace::At(Options options) const {
  const Expression* failed = nullptr;
  Point point = Evaluate(options, numbers_, failed);
  if (failed != nullptr) return std::nullopt;
  if (numbers_.at("has_tolerance") == 0) return point;
  Numbers strict = numbers_;
  strict["has_tolerance"] = 0;
  const Point without = Evaluate(options, strict, failed);
  point.needs_tolerance =
      failed != nullptr || without.Name() != point.Name() || without.groups != point.groups;
  return point;
}

std::vector<std::vector<std::size_t>> FittedSpace::Orders() const {
  std::vector<std::vector<std::size_t>> orders;
  for (const Knob& knob : varied_) {
    std::vector<std::size_t>& order = orders.emplace_back(knob.values.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t option) { return knob.values[option]; });
  }
  return orders;
}

std::vector<std::size_t> FittedSpace::OptionsOf(const Recipe& recipe) const {
  std::vector<std::size_t> options;
  for (const Knob& knob : varied_) {
    const std::string wanted = !knob.id ? std::to_string(recipe.subgroup_size)
                               : recipe.spec.contains(*knob.id) ? recipe.spec.at(*knob.id)
                                                                : "";
    const auto found = std::ranges::find(knob.values, wanted,
                                         [](std::int64_t value) { return std::to_string(value); });
    options.push_back(found != knob.values.end() ? found - knob.values.begin() : 0);
  }
  return options;
}

}  // namespace coopt::runner
