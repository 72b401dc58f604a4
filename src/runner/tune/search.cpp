#include "src/runner/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace coopt::runner {
namespace {

// Few, since what a pipeline costs is not known yet.
constexpr std::size_t kFirstBatch = 5;
constexpr std::size_t kLargestBatch = 8;
constexpr std::size_t kFinalists = 3;
// An option that has cost this much more time is not tried with others.
constexpr double kClearLoss = 1.1;
// The original and its control.
constexpr double kExtraPipelines = 2;

// An index of Tuning::trials.
using TrialIndex = std::size_t;
constexpr TrialIndex kTheOriginal = 0;

class Search {
 public:
  Search(const SearchSpace& space, const Bench& bench, const SearchLimits& limits)
      : space_(space),
        bench_(bench),
        limits_(limits),
        clock_(bench.clock ? bench.clock : HostSeconds),
        start_(clock_()) {}

  Tuning Run() && {
    Add(Choice(space_.sizes.size()));
    tuning_.trials.at(kTheOriginal).standing = Standing::kOriginal;
    TrialIndex leader = kTheOriginal;
    for (std::set<TrialIndex> centers; centers.insert(leader).second;) {
      const Choice center = choices_[leader];
      if (!Screen(Neighbors(center))) break;
      DropLosers(center);
      leader = Race(BestOfEachAxis(center));
    }
    Confirm(Leader());
    return std::move(tuning_);
  }

 private:
  // The likeliest option of each axis comes first, in case the budget ends early.
  std::vector<Choice> Neighbors(const Choice& center) const {
    std::vector<Choice> neighbors;
    for (std::size_t option = 0; option < std::ranges::max(space_.sizes); ++option) {
      for (std::size_t axis = 0; axis < center.size(); ++axis) {
        if (option >= space_.sizes[axis] || losers_.contains({axis, option})) continue;
        neighbors.push_back(With(center, axis, option));
      }
    }
    return neighbors;
  }

  static Choice With(Choice choice, std::size_t axis, std::size_t option) {
    choice[axis] = option;
    return choice;
  }

  // Returns whether it is a new trial, and worth a timing.
  bool Add(const Choice& choice) {
    if (tried_.contains(choice)) return false;
    std::optional<Candidate> candidate = space_.build(choice);
    if (!candidate) return false;
    std::vector<Trial>& trials = tuning_.trials;
    const auto twin = std::ranges::find_if(trials, [&](const Trial& trial) {
      return trial.candidate.variant.words == candidate->variant.words;
    });
    tried_[choice] = twin - trials.begin();
    if (twin != trials.end()) {
      if (std::ranges::count(choice, 0U) + 1 == std::ssize(choice)) {
        twin->candidate.twins.push_back(candidate->variant.name);
      }
      return false;
    }
    choices_.push_back(choice);
    trials.push_back({std::move(*candidate)});
    if (trials.size() > 1 && SpillsMore(trials.back()))
      trials.back().standing = Standing::kMoreSpills;
    return trials.back().standing != Standing::kMoreSpills;
  }

  bool SpillsMore(const Trial& trial) {
    if (!bench_.spills) return false;
    if (!std::exchange(has_asked_for_spills_, true)) {
      original_spills_ = bench_.spills(tuning_.trials[kTheOriginal].candidate.variant);
    }
    return original_spills_ && bench_.spills(trial.candidate.variant) > original_spills_;
  }

  // How many candidates a measurement can have, and leave the time for `later` pipelines in a race
  // and for the confirmation.
  double Affordable(double seconds, double later) const {
    const double left =
        limits_.budget - (clock_() - start_) - seconds - (later > 0 ? 2 : 1) * limits_.seconds;
    return std::floor(left / pipeline_seconds_ - later - 2 * kExtraPipelines - 1);
  }

  // Returns whether it timed anything.
  bool Screen(const std::vector<Choice>& choices) {
    bool has_timed = false;
    for (auto next = choices.begin(); next != choices.end();) {
      const double started = clock_();
      const double room =
          !has_measured_
              ? kFirstBatch
              : std::min<double>(kLargestBatch,
                                 Affordable(limits_.seconds / 2, kFinalists + 1 + kExtraPipelines));
      if (room < 1) {
        tuning_.is_out_of_budget = true;
        break;
      }
      std::vector<TrialIndex> batch;
      for (; next != choices.end() && static_cast<double>(batch.size()) < room; ++next) {
        if (Add(*next)) batch.push_back(tried_.at(*next));
      }
      if (batch.empty()) break;
      Rank(batch, limits_.seconds / 2, started);
      has_timed = true;
    }
    return has_timed;
  }

  std::optional<Ratio> RatioOf(TrialIndex index) const {
    if (index == kTheOriginal) return Ratio{1, 1, 1};
    const Trial& trial = tuning_.trials[index];
    if (!trial.timing || trial.standing == Standing::kWrongOutputs) return std::nullopt;
    return trial.timing->ratio;
  }
  std::optional<Ratio> RatioOf(const Choice& choice) const {
    return tried_.contains(choice) ? RatioOf(tried_.at(choice)) : std::nullopt;
  }

  void DropLosers(const Choice& center) {
    const double limit = kClearLoss * RatioOf(center).value_or(Ratio()).estimate;
    for (std::size_t axis = 0; axis < center.size(); ++axis) {
      for (std::size_t option = 0; option < space_.sizes[axis]; ++option) {
        const std::optional<Ratio> ratio = RatioOf(With(center, axis, option));
        if (ratio && ratio->low > limit) losers_.insert({axis, option});
      }
    }
  }

  // The guess that gains add up.
  Choice BestOfEachAxis(const Choice& center) const {
    Choice best = center;
    for (std::size_t axis = 0; axis < center.size(); ++axis) {
      double least = RatioOf(center).value_or(Ratio()).estimate;
      for (std::size_t option = 0; option < space_.sizes[axis]; ++option) {
        const std::optional<Ratio> ratio = RatioOf(With(center, axis, option));
        if (!ratio || ratio->estimate >= least) continue;
        least = ratio->estimate;
        best[axis] = option;
      }
    }
    return best;
  }

  // Those that beat the original, the fastest first.
  std::vector<TrialIndex> Faster() const {
    std::vector<TrialIndex> faster;
    for (TrialIndex i = 0; i < tuning_.trials.size(); ++i) {
      if (tuning_.trials[i].standing == Standing::kFaster) faster.push_back(i);
    }
    std::ranges::stable_sort(faster, {},
                             [&](TrialIndex i) { return RatioOf(i).value_or(Ratio()).estimate; });
    return faster;
  }

  TrialIndex Leader() const { return Faster().empty() ? kTheOriginal : Faster().front(); }

  // Times those that may still be the best side by side, and for longer.
  TrialIndex Race(const Choice& guess) {
    const double started = clock_();
    std::vector<TrialIndex> field = Faster();
    const double bar = RatioOf(Leader()).value_or(Ratio()).high;
    std::erase_if(field, [&](TrialIndex i) { return RatioOf(i).value_or(Ratio()).low > bar; });
    field.resize(std::min(field.size(), kFinalists));
    if (Affordable(limits_.seconds, 0) < static_cast<double>(field.size() + 1)) {
      tuning_.is_out_of_budget |= field.size() > 1 || !tried_.contains(guess);
      return Leader();
    }
    const bool is_new = Add(guess);
    if (is_new) field.push_back(tried_.at(guess));
    if (is_new || field.size() > 1) Rank(field, limits_.seconds, started);
    return Leader();
  }

  // Marks those with wrong outputs. The timing is of the rest.
  std::optional<Timing> CheckAndTime(const std::vector<TrialIndex>& batch, double seconds) {
    std::vector<Variant> variants = {tuning_.trials[kTheOriginal].candidate.variant};
    for (const TrialIndex i : batch) variants.push_back(tuning_.trials[i].candidate.variant);
    const Comparison comparison = bench_.compare(variants, seconds);
    if (comparison.outcome == Outcome::kUnrepeatable || comparison.outcome == Outcome::kWrong) {
      throw Error("the original's own outputs are unreliable, so no candidate can be checked");
    }
    if (comparison.outcome == Outcome::kWroteNothing || !comparison.gap.empty())
      throw Error("no candidate can be checked. " + comparison.gap);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (comparison.variants[i + 1].differs())
        tuning_.trials[batch[i]].standing = Standing::kWrongOutputs;
    }
    if (comparison.timing) tuning_.doubt = comparison.timing->doubt;
    return comparison.timing;
  }

  bool Wins(const SubjectTiming& measured) const {
    return measured.verdict == Verdict::kFaster && measured.ratio.estimate < 1 - limits_.least_gain;
  }

  bool IsUndecided(const SubjectTiming& measured, const Timing& timing) const {
    return measured.verdict == Verdict::kInconclusive &&
           (!timing.doubt.empty() ||
            measured.ratio.low < 1 - std::max(limits_.least_gain, kNegligible));
  }

  void Rank(const std::vector<TrialIndex>& batch, double seconds, double started) {
    const std::optional<Timing> timing = CheckAndTime(batch, seconds);
    has_measured_ = true;
    const double pipelines = static_cast<double>(batch.size()) + kExtraPipelines;
    pipeline_seconds_ = std::max(pipeline_seconds_, (clock_() - started - seconds) / pipelines);
    if (!timing) return;
    tuning_.original_seconds = timing->baseline_seconds;
    auto measured = timing->candidates.begin();
    for (const TrialIndex i : batch) {
      Trial& trial = tuning_.trials[i];
      if (trial.standing == Standing::kWrongOutputs) continue;
      trial.standing = Wins(*measured) ? Standing::kFaster : Standing::kNoWin;
      trial.is_undecided = IsUndecided(*measured, *timing);
      trial.timing = *measured++;
    }
  }

  // Only the leader gets this chance: each further one would be a chance for noise to win.
  void Confirm(TrialIndex leader) {
    if (leader == kTheOriginal) return;
    const std::optional<Timing> timing = CheckAndTime({leader}, limits_.seconds);
    if (!timing) return;
    tuning_.confirmation = timing->candidates[0];
    const bool wins = Wins(timing->candidates[0]);
    tuning_.trials[leader].standing = wins ? Standing::kWinner : Standing::kUnconfirmed;
    if (wins) tuning_.chosen = leader;
    // If the leader only seemed faster, nothing is known of those behind it.
    for (const TrialIndex other : Faster()) tuning_.trials[other].is_undecided = !wins;
    tuning_.trials[leader].is_undecided = IsUndecided(timing->candidates[0], *timing);
  }

  const SearchSpace& space_;
  const Bench& bench_;
  const SearchLimits limits_;
  const std::function<double()> clock_;
  const double start_;
  Tuning tuning_;
  std::vector<Choice> choices_;  // By trial, the first that gave its bytes.
  std::map<Choice, TrialIndex> tried_;
  std::set<std::pair<std::size_t, std::size_t>> losers_;  // An axis and an option.
  double pipeline_seconds_ = 1e-3;  // The most that one has added to a measurement.
  bool has_measured_ = false;
  bool has_asked_for_spills_ = false;
  std::optional<double> original_spills_;
};

}  // namespace

Tuning TuneByTiming(const SearchSpace& space, const Bench& bench, const SearchLimits& limits) {
  return Search(space, bench, limits).Run();
}

}  // namespace coopt::runner
