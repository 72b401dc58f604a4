#include "src/runner/check/check.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>
#include <utility>

#include "src/formats/recording_files.hpp"
#include "src/io/file.hpp"
#include "src/runner/check/pass_remedies.hpp"
#include "src/runner/measure/expectations.hpp"
#include "src/runner/measure/gap.hpp"
#include "src/runner/measure/ratio.hpp"

namespace coopt::runner {
namespace {

using simulator::Mapping;

constexpr std::uint32_t kUsualSubgroupSize = 32;
constexpr std::uint64_t kMaxSimulatedBytes = std::uint64_t{4} << 30;

reflect::ModuleInfo ReflectFor(const Words& words, const Workload& workload) {
  return reflect::Reflect(words, formats::ResolveSettings(workload, words).spec,
                          workload.entry_point);
}

bool HasMatrices(const Words& words, const Workload& workload) {
  return !ReflectFor(words, workload).matrix_types.empty();
}

std::uint64_t CountMissedWords(const BufferLabel& label, const std::vector<bool>& written) {
  if (label.changed.empty()) return 0;
  const std::string file = io::ReadFile(label.changed);
  const Bytes bits(file.begin(), file.end());
  formats::RequireIntact(label.changed, bits);
  std::uint64_t missed = 0;
  for (std::uint64_t word = 0; word < 8 * bits.size(); ++word) {
    bool is_written = false;
    for (std::uint64_t byte = 4 * word;
         byte < std::min<std::uint64_t>(4 * word + 4, written.size()); ++byte)
      is_written |= written[byte];
    if ((bits[word / 8] >> word % 8 & 1) != 0 && !is_written) ++missed;
  }
  return missed;
}

class Checker {
 public:
  Checker(const std::vector<Variant>& variants, const Workload& workload,
          const CheckOptions& options)
      : variants_(variants),
        workload_(workload),
        options_(options),
        plan_(PlanFor(variants, workload)),
        expectations_(plan_, options.expected, workload.tolerance),
        has_matrices_(HasMatrices(variants[0].words, workload)) {
    result_.subgroup_size = SubgroupSizeToSimulate(variants[0].words, workload);
    for (const Variant& variant : variants) {
      result_.variants.push_back({variant.name,
                                  &variant != variants.data() && variant.words == variants[0].words,
                                  variant.made_for});
    }
    for (const BufferLabel& label : plan_.labels) buffer_names_.push_back(label.name);
  }

  Simulation Run() && {
    const auto [x, y, z] = workload_.groups;
    result_.launched = std::uint64_t{x} * y * z;
    for (const Schedule& schedule : options_.schedules) RunAll(schedule);
    if (has_matrices_) ExplainByMappings();
    for (CheckedVariant& variant : std::span(result_.variants).subspan(1)) {
      const CheckedVariant& first = result_.variants[0];
      if (variant.identical) variant.counts = first.counts;
      if (variant.identical) variant.faults = first.faults;
      MarkAddedFaults(first.faults, variant.faults);
    }
    for (const std::uint32_t size : options_.other_sizes) RunAtSize(size);
    if (options_.settings.profiles) FinishProfile();
    ListUnchecked();
    const Gap gap = FindGap();
    result_.gap = Explain(gap, variants_[0].words, workload_, options_.is_recorded);
    if (gap == Gap::kNone && result_.expected == 0U)
      result_.gap =
          "Nothing was compared: the workgroups that ran wrote none of the expected elements.";
    if (result_.has_gap() && IsSample())
      result_.gap += " A larger --sample runs more of its workgroups.";
    return std::move(result_);
  }

 private:
  bool IsSample() const { return result_.workgroups < result_.launched; }

  void RunAll(const Schedule& schedule) {
    simulator::Outcome expected = RunOne(0, schedule);
    for (std::size_t i = 1; i < variants_.size(); ++i) {
      if (result_.variants[i].identical) continue;
      simulator::Outcome outcome = RunOne(i, schedule);
      if (!first_ && i + 1 == variants_.size() && variants_[i].made_for)
        AddRemedy("run the default passes of spirv-coopt", outcome.profile, expected.profile);
      Differences& differences = result_.variants[i].differences;
      if (differences.count == 0)
        differences = Between(expected, std::move(outcome), workload_.tolerance);
    }
    if (!first_) return Inspect(first_.emplace(std::move(expected)));
    bool is_steady = true;
    for (std::size_t i = 0; i < plan_.labels.size(); ++i) {
      Differences differences;
      AddBetween(*first_, expected, i, workload_.tolerance, differences);
      if (differences.count != 0) unsteady_.insert(i);
      is_steady &= differences.count == 0;
    }
    if (is_steady) return;
    const Schedule& before = options_.schedules[0];
    const bool may_be_mapping = has_matrices_ && schedule.mapping != before.mapping;
    result_.depends_on_mapping =
        may_be_mapping && (schedule.order == before.order || DependsOn(schedule.mapping));
    result_.depends_on_order = !result_.depends_on_mapping;
  }

  bool DependsOn(Mapping mapping) const {
    return Between(*first_, RunModule(variants_[0], {mapping, options_.schedules[0].order}),
                   workload_.tolerance)
               .count != 0;
  }

  void ExplainByMappings() {
    if (options_.other_mapping) result_.depends_on_mapping = DependsOn(*options_.other_mapping);
    if (!result_.differs()) return;
    for (const Mapping mapping : {Mapping::kStrided, Mapping::kBlocked, Mapping::kRdna4}) {
      const auto is_equal_in = [&](const Schedule& given) {
        const simulator::Outcome expected = RunModule(variants_[0], {mapping, given.order});
        return std::ranges::all_of(std::span(variants_).subspan(1), [&](const Variant& other) {
          return Between(expected, RunModule(other, {mapping, given.order}), workload_.tolerance)
                     .count == 0;
        });
      };
      if (std::ranges::all_of(options_.schedules, is_equal_in))
        result_.equal_mappings.push_back(mapping);
    }
  }

  // What the first variant's own outputs are worth.
  void Inspect(simulator::Outcome& outcome) {
    std::vector<Bytes>& inputs = plan_.launch.buffers;
    // Addresses are filled in before the run, and are no output.
    for (const reflect::AddressPatch& patch : plan_.launch.addresses) {
      const std::uint64_t at = patch.into ? patch.offset - plan_.labels[*patch.into].first_kept : 0;
      if (patch.into && at < inputs[*patch.into].size())
        std::copy_n(&outcome.buffers[*patch.into][at], sizeof(std::uint64_t),
                    &inputs[*patch.into][at]);
    }
    result_.workgroups = outcome.workgroups;
    result_.profile = std::move(outcome.profile);
    Differences all, defined;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const BufferLabel& label = plan_.labels[i];
      Bytes excused = inputs[i];
      outcome.Excuse(i, excused);
      AddDifferences(label, label.first_kept, inputs[i], outcome.buffers[i], std::nullopt, all);
      AddDifferences(label, label.first_kept, excused, outcome.buffers[i], std::nullopt, defined);
      if (!IsSample()) result_.missed_words += CountMissedWords(label, outcome.written[i]);
    }
    result_.written = all.count;
    result_.nans = defined.nans;
    result_.undefined = all.count - defined.count;
    finite_ = defined.count - defined.nans - defined.infinities;
    if (!options_.expected.empty())
      result_.expected = expectations_.CountHeld(IsSample() ? &outcome.written : nullptr);
    if (!options_.save_folder.empty())
      SaveOutputs(options_.save_folder, plan_, options_.expected, outcome.buffers);
  }

  // Sums are taken in another order, so only a difference far beyond rounding is a fault.
  Tolerance ToleranceOfSizes(std::size_t buffer) const {
    constexpr double kShare = 1.0 / 32;
    const Bytes& bytes = first_->buffers[buffer];
    const std::vector<reflect::Field>& fields = plan_.labels[buffer].fields;
    const auto field = std::ranges::find_if(fields, ir::IsFloat, &reflect::Field::type);
    std::vector<double> sizes;
    for (std::size_t at = 0; field != fields.end() && at + SizeOf(field->type) <= bytes.size();
         at += SizeOf(field->type)) {
      const double size = std::abs(Decode(field->type, ReadBits(field->type, &bytes[at])));
      if (first_->written[buffer][at] && std::isnormal(size)) sizes.push_back(size);
    }
    // A mask's few huge values must not set the scale.
    const double usual = sizes.empty() ? 0 : Quantile(sizes, 0.4);
    return workload_.tolerance.value_or(Tolerance{kShare * usual, kShare});
  }

  void RunAtSize(std::uint32_t size) {
    if (size == result_.subgroup_size) return;
    const std::string subgroups = "subgroups of " + std::to_string(size);
    if (has_matrices_ && ReflectFor(variants_[0].words, workload_).local_size[0] % size != 0) {
      return result_.unchecked.push_back(subgroups + ", which its workgroup's width does not fill");
    }
    simulator::Outcome outcome = RunModule(variants_[0], options_.schedules[0], size);
    result_.other_sizes.push_back(size);
    std::vector<simulator::Fault> faults = std::move(outcome.faults);
    Differences differences;
    for (std::size_t i = 0; i < plan_.labels.size(); ++i) {
      if (!unsteady_.contains(i)) AddBetween(*first_, outcome, i, ToleranceOfSizes(i), differences);
    }
    if (differences.count != 0) {
      const Difference& first = differences.first.at(0);
      faults.push_back({simulator::FaultKind::kSubgroupSize,
                        std::to_string(differences.count) +
                            " elements differ beyond rounding from those with subgroups of " +
                            std::to_string(result_.subgroup_size) + ": " + first.element + " of " +
                            first.buffer + " is " + first.actual + ", not " + first.expected});
    }
    MergeFaults(std::move(faults), size, result_.variants[0].faults);
  }

  void FinishProfile() {
    result_.sources = reflect::SourcesOf(variants_[0].words);
    const auto& accesses = result_.profile.accesses;
    for (const auto& [pass, cost] : {std::pair{"--coopt-pad", &simulator::AccessProfile::conflicts},
                                     {"--coopt-widen", &simulator::AccessProfile::needless_runs}}) {
      if (!options_.with_pass || std::ranges::count(accesses, 0U, cost) == std::ssize(accesses))
        continue;
      const Variant changed = {pass, options_.with_pass(pass)};
      if (!changed.words.empty())
        AddRemedy(std::string("run spirv-coopt ") + pass,
                  RunModule(changed, options_.schedules[0], 0, true).profile, result_.profile);
    }
  }

  void ListUnchecked() {
    simulator::Settings settings = options_.settings;
    SetRobustness(workload_, settings);
    const auto add = [&](bool is_off, const std::string& what) {
      if (is_off) result_.unchecked.push_back(what);
    };
    add(IsSample(), std::to_string(result_.launched - result_.workgroups) + " of " +
                        std::to_string(result_.launched) + " workgroups (--sample)");
    add(settings.implies_coherence,
        "coherence flags, and the order of matrix accesses that need no barrier in practice "
        "(--strict)");
    for (const std::size_t buffer : unsteady_)
      add(!result_.other_sizes.empty(),
          "whether " + plan_.labels[buffer].name +
              " depends on the subgroup size, since it depends on the schedule");
    add(!settings.limits, "a device's limits (--target)");
    add(settings.limits && settings.limits->shapes.empty() && has_matrices_,
        "the shapes of matrices, which are not known for this target");
    add(settings.robust_buffers, "the bounds of buffers, which are robust");
    add(settings.robust_matrices, "the bounds of matrix accesses to buffers, which are robust");
    add(first_->workgroups_synchronize, "which invocations hand data over between workgroups");
  }

  Gap FindGap() const {
    const auto [index, work] = FindWorker(variants_, workload_.entry_point);
    const simulator::Counts& counts = result_.variants[index].counts;
    // A program's own launch, set beside nothing, needs no more than to be run.
    if (options_.is_recorded &&
        std::ranges::all_of(std::span(result_.variants).subspan(1), &CheckedVariant::identical))
      return Gap::kNone;
    if (result_.written == 0) return Gap::kWroteNothing;
    if (work.multiplies && counts.multiply_adds == 0) return Gap::kNoMultiplyAdd;
    if (work.loads && !work.multiplies && counts.matrix_loads == 0) return Gap::kNoMatrixLoad;
    if (finite_ == 0) return Gap::kNoNumber;
    if (!options_.is_recorded && LacksPushConstants(work, variants_[index].words, workload_))
      return Gap::kNoPushConstants;
    if (!work.multiplies || !first_) return Gap::kNone;
    try {
      const Variant probe = {variants_[index].name + " without its products",
                             WithoutProducts(variants_[index].words)};
      simulator::Outcome without = RunModule(probe, options_.schedules[0]);
      Differences differences;
      for (std::size_t i = 0; i < plan_.labels.size(); ++i) {
        first_->Excuse(i, without.buffers[i]);
        AddDifferences(plan_.labels[i], plan_.labels[i].first_kept, without.buffers[i],
                       first_->buffers[i], ToleranceOfProducts(workload_), differences);
      }
      return ProductsShow(differences) ? Gap::kNone : Gap::kNoProductInOutputs;
    } catch (const simulator::Refusal&) {
      return Gap::kNone;  // It takes another course without them.
    }
  }

  // Where `expected` has undefined bits, any others are as good.
  void AddBetween(const simulator::Outcome& expected, simulator::Outcome& actual,
                  std::size_t buffer, const std::optional<Tolerance>& tolerance,
                  Differences& differences) const {
    const BufferLabel& label = plan_.labels[buffer];
    expected.Excuse(buffer, actual.buffers[buffer]);
    AddDifferences(label, label.first_kept, expected.buffers[buffer], actual.buffers[buffer],
                   tolerance, differences);
    std::map<std::uint64_t, std::uint8_t> wanted = expected.in_margins[buffer],
                                          &found = actual.in_margins[buffer];
    for (const auto& [offset, byte] : found) wanted.emplace(offset, reflect::kFiller);
    for (const auto& [offset, byte] : wanted) {
      AddDifferences(label, offset, {byte}, {found.emplace(offset, reflect::kFiller).first->second},
                     std::nullopt, differences);
    }
  }

  Differences Between(const simulator::Outcome& expected, simulator::Outcome actual,
                      const std::optional<Tolerance>& tolerance) const {
    Differences differences;
    for (std::size_t i = 0; i < plan_.labels.size(); ++i)
      AddBetween(expected, actual, i, tolerance, differences);
    return differences;
  }

  simulator::Outcome RunOne(std::size_t index, const Schedule& schedule) {
    simulator::Outcome outcome =
        RunModule(variants_[index], schedule, 0, options_.settings.profiles && !first_);
    CheckedVariant& variant = result_.variants[index];
    if (!first_) variant.counts = outcome.counts;
    if (variant.unexpected.count == 0)
      variant.unexpected = expectations_.Hold(
          outcome.buffers, outcome.workgroups < result_.launched ? &outcome.written : nullptr);
    MergeFaults(std::move(outcome.faults), 0, variant.faults);
    return outcome;
  }

  simulator::Outcome RunModule(const Variant& variant, const Schedule& schedule,
                               std::uint32_t other_size = 0, bool profiles = false) const {
    simulator::Settings settings = options_.settings;
    settings.mapping = schedule.mapping;
    settings.order = schedule.order;
    settings.profiles = profiles;
    SetRobustness(workload_, settings);
    settings.progress = [&](std::uint64_t done, std::uint64_t all) {
      if (!options_.progress) return;
      options_.progress("simulating " + variant.name + ": workgroup " + std::to_string(done + 1) +
                        " of " + std::to_string(all));
    };
    reflect::PipelineSettings pipeline = formats::ResolveSettings(workload_, variant.words);
    pipeline.subgroup_size = other_size != 0 ? other_size : result_.subgroup_size;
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
  const Expectations expectations_;
  const bool has_matrices_;
  std::vector<std::string> buffer_names_;
  std::optional<simulator::Outcome> first_;  // Of the first variant, in the first schedule.
  std::uint64_t finite_ = 0;                 // Of the elements that it wrote.
  std::set<std::size_t> unsteady_;           // Buffers that the schedules leave unlike.
  Simulation result_;
};

}  // namespace

std::string Name(Mapping mapping) {
  constexpr const char* kNames[] = {"strided", "blocked", "rdna4"};
  return kNames[static_cast<int>(mapping)];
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

bool Simulation::has_own_faults() const { return !variants[0].faults.empty(); }

bool Simulation::is_unexpected() const {
  return std::ranges::any_of(variants,
                             [](const CheckedVariant& each) { return each.unexpected.count != 0; });
}

void SetRobustness(const Workload& workload, simulator::Settings& settings) {
  const std::set<std::string>& features = workload.robustness;
  settings.robust_loads_give_zero = features.contains("robustBufferAccess2");
  settings.robust_buffers =
      settings.robust_loads_give_zero || features.contains("robustBufferAccess");
  settings.robust_matrices = features.contains("cooperativeMatrixRobustBufferAccess");
}

Plan PlanFor(const std::vector<Variant>& variants, const Workload& workload) {
  std::vector<reflect::ModuleInfo> modules;
  modules.reserve(variants.size());
  for (const Variant& variant : variants) modules.push_back(ReflectFor(variant.words, workload));
  return MakePlan(workload, modules, kMaxSimulatedBytes);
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
