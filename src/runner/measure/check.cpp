#include "src/runner/measure/check.hpp"

#include <algorithm>
#include <bit>

#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/runner/measure/gap.hpp"

namespace coopt::runner {
namespace {

using simulator::Fault;
using simulator::FaultKind;

constexpr std::uint32_t kUsualSubgroupSize = 32;
constexpr std::uint64_t kMaxSimulatedBytes = std::uint64_t{4} << 30;

reflect::ModuleInfo ReflectFor(const Words& words, const Workload& workload) {
  return reflect::Reflect(words, formats::ResolveSettings(workload, words).spec,
                          workload.entry_point);
}

// Promoting a variable that was never written turns the one kind into the other.
FaultKind FamilyOf(FaultKind kind) {
  return kind == FaultKind::kUnwrittenRead ? FaultKind::kUndefinedValue : kind;
}

void MergeFaults(std::vector<Fault> faults, std::vector<CheckedFault>& all) {
  const auto key = [](const Fault& fault) {
    return Name(fault.kind) + simulator::Describe(fault.site);
  };
  std::map<std::string, std::size_t> known;
  for (std::size_t i = 0; i < all.size(); ++i) known[key(all[i].fault)] = i;
  for (Fault& fault : faults) {
    const auto [entry, is_new] = known.try_emplace(key(fault), all.size());
    if (is_new) {
      all.push_back({std::move(fault)});
    } else {
      all[entry->second].fault.places.merge(fault.places);
    }
  }
}

void MarkAddedFaults(std::vector<CheckedVariant>& variants) {
  std::map<FaultKind, std::unordered_set<std::uint64_t>> own;
  for (const auto& [fault, is_added] : variants[0].faults) {
    own[FamilyOf(fault.kind)].insert(fault.places.begin(), fault.places.end());
  }
  for (CheckedVariant& variant : variants) {
    for (auto& [fault, is_added] : variant.faults) {
      const auto& places = own[FamilyOf(fault.kind)];
      is_added =
          !std::ranges::all_of(fault.places, [&](auto place) { return places.contains(place); });
    }
  }
}

// Where the first variant leaves undefined bytes, any others are as good.
void ExcuseUndefined(const simulator::Outcome& expected, std::vector<Bytes>& actual) {
  for (std::size_t i = 0; i < actual.size(); ++i) {
    for (const auto [offset, size] : expected.undefined[i]) {
      std::copy_n(&expected.buffers[i][offset], size, &actual[i][offset]);
    }
  }
}

std::uint64_t CountMissedWords(const BufferLabel& label, const std::vector<bool>& written) {
  if (label.changed.empty()) return 0;
  const std::string file = io::ReadFile(label.changed);
  const Bytes bits(file.begin(), file.end());
  formats::RequireIntact(label.changed, bits);
  std::uint64_t missed = 0;
  for (std::uint64_t word = 0; word < 8 * bits.size(); ++word) {
    const std::uint64_t place = label.first_kept / sizeof(std::uint32_t) + word;
    if ((bits[word / 8] >> word % 8 & 1) != 0 && (place >= written.size() || !written[place]))
      ++missed;
  }
  return missed;
}

class Checker {
 public:
  Checker(const std::vector<Variant>& variants, const Workload& workload,
          const CheckOptions& options)
      : variants_(variants), workload_(workload), options_(options) {
    result_.subgroup_size = SubgroupSizeToSimulate(variants.at(0).words, workload);
    std::vector<reflect::ModuleInfo> modules;
    for (const Variant& variant : variants) {
      modules.push_back(ReflectFor(variant.words, workload));
      result_.variants.push_back({variant.name,
                                  modules.size() > 1 && variant.words == variants[0].words,
                                  variant.made_for});
    }
    plan_ = MakePlan(workload, modules, kMaxSimulatedBytes);
    plan_.launch.FillMargins();
    for (const BufferLabel& label : plan_.labels) buffer_names_.push_back(label.name);
  }

  Simulation Run() && {
    const auto [x, y, z] = workload_.groups;
    result_.launched = std::uint64_t{x} * y * z;
    for (const Schedule& schedule : options_.schedules) RunAll(schedule);
    for (CheckedVariant& variant : result_.variants) {
      if (!variant.identical) continue;
      variant.counts = result_.variants[0].counts;
      variant.faults = result_.variants[0].faults;
    }
    MarkAddedFaults(result_.variants);
    const Gap gap = FindGap();
    result_.gap = Explain(gap, variants_[0].words, workload_, options_.is_recorded);
    if (gap != Gap::kNone && result_.workgroups < result_.launched)
      result_.gap += " A larger --sample runs more of its workgroups.";
    return std::move(result_);
  }

 private:
  void RunAll(const Schedule& schedule) {
    simulator::Outcome expected = RunOne(0, schedule);
    for (std::size_t i = 1; i < variants_.size(); ++i) {
      if (result_.variants[i].identical) continue;
      std::vector<Bytes> outputs = RunOne(i, schedule).buffers;
      Differences& differences = result_.variants[i].differences;
      if (differences.count == 0) differences = Between(expected, std::move(outputs));
    }
    if (first_) {
      result_.depends_on_schedule |= Between(*first_, std::move(expected.buffers)).count != 0;
      return;
    }
    // Addresses are filled in before the run, and are no output.
    for (const reflect::AddressPatch& patch : plan_.launch.addresses) {
      if (patch.into)
        std::copy_n(&expected.buffers[*patch.into][patch.offset], sizeof(std::uint64_t),
                    &plan_.launch.buffers[*patch.into][patch.offset]);
    }
    result_.workgroups = expected.workgroups;
    Inspect(expected);
    first_ = std::move(expected);
  }

  // What the first variant's own outputs are worth.
  void Inspect(const simulator::Outcome& outcome) {
    const std::vector<Bytes>& inputs = plan_.launch.buffers;
    result_.written = FindDifferences(plan_.labels, inputs, outcome.buffers, std::nullopt).count;
    std::vector<Bytes> excused = inputs;
    ExcuseUndefined(outcome, excused);
    const Differences defined =
        FindDifferences(plan_.labels, excused, outcome.buffers, std::nullopt);
    result_.nans = defined.nans;
    finite_ = defined.count - defined.nans - defined.infinities;
    result_.undefined = result_.written - defined.count;
    for (std::size_t i = 0; i < inputs.size() && outcome.workgroups == result_.launched; ++i)
      result_.missed_words += CountMissedWords(plan_.labels[i], outcome.written[i]);
  }

  Gap FindGap() const {
    const auto [index, work] = FindWorker(variants_, workload_.entry_point);
    const simulator::Counts& counts = result_.variants[index].counts;
    if (result_.written == 0) return Gap::kWroteNothing;
    if (work.multiplies && counts.multiply_adds == 0) return Gap::kNoMultiplyAdd;
    if (work.loads && !work.multiplies && counts.matrix_loads == 0) return Gap::kNoMatrixLoad;
    // Had one run, it would have been refused.
    for (const Variant& variant : variants_) {
      if (FindMatrixWork(variant.words, workload_.entry_point).addresses_tensors)
        return Gap::kNoTensorAccess;
    }
    if (finite_ == 0) return Gap::kNoNumber;
    if (!options_.is_recorded && LacksPushConstants(work, variants_[index].words, workload_))
      return Gap::kNoPushConstants;
    if (!work.multiplies || !first_) return Gap::kNone;
    try {
      const Variant probe = {variants_[index].name + " without its products",
                             WithoutProducts(variants_[index].words)};
      std::vector<Bytes> without = RunModule(probe, options_.schedules[0]).buffers;
      ExcuseUndefined(*first_, without);
      return ProductsShow(FindDifferences(plan_.labels, without, first_->buffers,
                                          ToleranceOfProducts(workload_)))
                 ? Gap::kNone
                 : Gap::kNoProductInOutputs;
    } catch (const simulator::Refusal&) {
      return Gap::kNone;  // It takes another course without them.
    }
  }

  Differences Between(const simulator::Outcome& expected, std::vector<Bytes> actual) const {
    ExcuseUndefined(expected, actual);
    return FindDifferences(plan_.labels, expected.buffers, actual, workload_.tolerance);
  }

  simulator::Outcome RunOne(std::size_t index, const Schedule& schedule) {
    simulator::Outcome outcome = RunModule(variants_[index], schedule);
    if (!first_) result_.variants[index].counts = outcome.counts;
    MergeFaults(std::move(outcome.faults), result_.variants[index].faults);
    return outcome;
  }

  simulator::Outcome RunModule(const Variant& variant, const Schedule& schedule) const {
    simulator::Settings settings = options_.settings;
    settings.mapping = schedule.mapping;
    settings.order = schedule.order;
    settings.robust_buffers = workload_.robustness.contains("robustBufferAccess") ||
                              workload_.robustness.contains("robustBufferAccess2");
    settings.robust_matrices = workload_.robustness.contains("cooperativeMatrixRobustBufferAccess");
    settings.progress = [&](std::uint64_t done, std::uint64_t all) {
      if (!options_.progress) return;
      options_.progress("simulating " + variant.name + ": workgroup " + std::to_string(done + 1) +
                        " of " + std::to_string(all));
    };
    reflect::PipelineSettings pipeline = formats::ResolveSettings(workload_, variant.words);
    pipeline.subgroup_size = result_.subgroup_size;
    try {
      return Simulate(variant.words, pipeline, plan_.launch, settings, buffer_names_);
    } catch (const simulator::Refusal& refusal) {
      throw simulator::Refusal(variant.name + ": " + refusal.what());
    }
  }

  const std::vector<Variant>& variants_;
  const Workload& workload_;
  const CheckOptions& options_;
  Plan plan_;
  std::vector<std::string> buffer_names_;
  std::optional<simulator::Outcome> first_;  // Of the first variant, in the first schedule.
  std::uint64_t finite_ = 0;                 // Of the elements that it wrote.
  Simulation result_;
};

}  // namespace

std::string Name(simulator::Mapping mapping) {
  return mapping == simulator::Mapping::kStrided ? "strided" : "blocked";
}

std::string Name(simulator::Order order) {
  return order == simulator::Order::kAscending ? "ascending" : "descending";
}

bool CheckedVariant::adds_faults() const {
  return std::ranges::any_of(faults, &CheckedFault::is_added);
}

bool Simulation::differs() const {
  return std::ranges::any_of(
      variants, [](const CheckedVariant& each) { return each.differences.count != 0; });
}

bool Simulation::adds_faults() const {
  return std::ranges::any_of(variants, &CheckedVariant::adds_faults);
}

std::uint32_t SubgroupSizeToSimulate(const Words& words, const Workload& workload) {
  const reflect::ModuleInfo module = ReflectFor(words, workload);
  const std::uint32_t width = module.matrix_types.empty() ? 0 : module.local_size[0];
  const std::uint32_t size = workload.subgroup_size;
  if (size == 0) return 1U << std::countr_zero(width | kUsualSubgroupSize);
  if (!std::has_single_bit(size) || size > simulator::kMaxSubgroupSize) {
    throw Error("the subgroup size must be a power of two up to 128, not " + std::to_string(size));
  }
  if (width % size != 0) {
    throw Error("matrices need full subgroups, but the workgroup's width, " +
                std::to_string(width) + ", is no multiple of the subgroup size, " +
                std::to_string(size));
  }
  return size;
}

Simulation Check(const std::vector<Variant>& variants, const Workload& workload,
                 const CheckOptions& options) {
  return Checker(variants, workload, options).Run();
}

}  // namespace coopt::runner
