// Runs variants of a module in the simulator: are they the same, and does one add a fault?
#pragma once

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

struct CheckedFault {
  simulator::Fault fault;
  bool is_added = false;  // The first variant has no such fault at some of its places.
};

struct CheckedVariant {
  std::string name;
  bool identical = false;  // The same words as the first variant.
  std::optional<MadeFor> made_for;
  simulator::Counts counts;  // In the first schedule.
  Differences differences;   // From the first variant, in the first schedule that has any.
  std::vector<CheckedFault> faults;

  bool adds_faults() const;
};

struct CheckOptions {
  std::vector<Schedule> schedules;
  simulator::Settings settings;  // But for the schedule, the robustness and the progress.
  std::function<void(const std::string& step)> progress;
  bool is_recorded = false;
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
  bool depends_on_schedule = false;
  std::vector<CheckedVariant> variants;

  bool has_gap() const { return !gap.empty(); }
  bool differs() const;
  bool adds_faults() const;
};

// The workload's; or else 32, or the largest smaller one whose subgroups are full.
std::uint32_t SubgroupSizeToSimulate(const Words& words, const Workload& workload);

// Throws Error, or simulator::Refusal with the variant's name.
Simulation Check(const std::vector<Variant>& variants, const Workload& workload,
                 const CheckOptions& options);

}  // namespace coopt::runner
