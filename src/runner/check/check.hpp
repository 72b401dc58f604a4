// Runs variants of a module in the simulator: are they the same, and does one add a fault?
#pragma once

#include <map>

#include "src/reflect/sources.hpp"
#include "src/runner/check/blame.hpp"
#include "src/runner/measure/outputs.hpp"
#include "src/runner/measure/variant.hpp"
#include "src/simulator/simulator.hpp"

namespace coopt::runner {

// Two of the choices that are a device's to make.
struct Schedule {
  simulator::Mapping mapping;
  simulator::Order order;
};
std::string Name(simulator::Mapping mapping);
std::string Name(simulator::Order order);

struct CheckedVariant {
  std::string name;
  bool identical = false;  // The same words as the first variant.
  std::optional<MadeFor> made_for;
  simulator::Counts counts;  // In the first schedule.
  Differences differences;   // From the first variant, in the first schedule that has any.
  Differences unexpected;    // From what --expect gives.
  std::vector<CheckedFault> faults;

  bool adds_faults() const;
};

struct CheckOptions {
  std::vector<Schedule> schedules;
  simulator::Settings settings;  // But for the schedule, the robustness and the progress.
  std::function<void(const std::string& step)> progress;
  bool is_recorded = false;
  // A kernel may rely on its target's mapping. With this other one, the first variant shows whether
  // it does.
  std::optional<simulator::Mapping> other_mapping;
  std::vector<std::uint32_t> other_sizes;  // Of subgroups, at which the first variant runs too.
  std::map<std::string, std::string> expected;  // Files, by the names of buffers.
  std::string save_folder;
  // For a profile: what one pass makes of the first variant, or nothing.
  std::function<Words(const std::string& pass)> with_pass;
};

struct Simulation {
  std::uint32_t subgroup_size = 0;
  std::uint64_t workgroups = 0;  // That ran,
  std::uint64_t launched = 0;    // of so many.
  std::uint64_t written = 0;     // Elements that the first variant changed,
  std::uint64_t nans = 0;        // how many of them are NaN,
  std::uint64_t undefined = 0;   // and how many may hold anything.
  std::string gap;               // Why nothing was compared, and what to give.
  // Of a whole recorded launch: words that the program's dispatch changed, and this did not write.
  std::uint64_t missed_words = 0;
  bool depends_on_mapping = false;  // The first variant's outputs do,
  bool depends_on_order = false;    // or on the order of subgroups.
  std::vector<simulator::Mapping>
      equal_mappings;                      // If variants differ: those under which they do not.
  std::vector<std::uint32_t> other_sizes;  // That it ran at.
  std::optional<std::uint64_t> expected;   // Elements that were held against --expect.
  std::vector<std::string> unchecked;      // What was off, and why.
  simulator::SourceProfile profile;        // Of the first variant, in the first schedule.
  reflect::Sources sources;
  std::vector<CheckedVariant> variants;

  bool has_gap() const { return !gap.empty(); }
  bool differs() const;
  bool adds_faults() const;
  bool has_own_faults() const;
  bool is_unexpected() const;
};

// The workload's; or else 32, or the largest smaller one whose subgroups are full.
std::uint32_t SubgroupSizeToSimulate(const Words& words, const Workload& workload);

void SetRobustness(const Workload& workload, simulator::Settings& settings);

// With a buffer for all that any of the variants binds.
Plan PlanFor(const std::vector<Variant>& variants, const Workload& workload);

// Throws Error, or simulator::Refusal with the variant's name.
Simulation Check(const std::vector<Variant>& variants, const Workload& workload,
                 const CheckOptions& options);

}  // namespace coopt::runner
