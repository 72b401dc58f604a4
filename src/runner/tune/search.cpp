#include "src/runner/tune/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "src/driver/hash.hpp"

namespace coopt::runner {
namespace {

// Few, since what a pipeline costs is not known yet.
constexpr std::size_t kFirstBatch = 5;
constexpr std::size_t kLargestBatch = 8;
constexpr std::size_t kFinalists = 3;
// An option that has cost this much more time is not tried with others.
constexpr double kClearLoss = 1.1;
// Each is twice as long as the one before.
constexpr int kMostRepeats = 6;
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

  Tuning Run(const Findings& earlier) && {
    Add(Choice(space_.sizes.size()));
    tuning_.trials.at(kTheOriginal).standing = Standing::kOriginal;
    Recall(earlier);
    Checkpoint();
    // A simulation may take all that is left of a budget, so one that is due comes first.
    if (space_.lattice && Leader() != kTheOriginal) Settle();
    Screen(space_.seeds);
    Climb(space_.lattice ? Leader() : kTheOriginal);
    while (Settle() && !tuning_.is_out_of_budget) Climb(NextCenter());
    return Concluded();
  }

 private:
  void Recall(const Findings& earlier) {
    tuning_.original_seconds = earlier.original_seconds;
    tuning_.pipeline_seconds = earlier.pipeline_seconds;
    for (auto [trial, hash] : earlier.trials) {
      if (!std::ranges::equal(trial.choice, space_.sizes, std::less())) continue;
      std::optional<Candidate> candidate = space_.build(trial.choice);
      if (!candidate || Hash(candidate->variant.words) != hash) continue;
      trial.candidate = std::move(*candidate);
      tried_[trial.choice] = tuning_.trials.size();
      tuning_.trials.push_back(std::move(trial));
    }
  }

  void Checkpoint() const {
    Tuning so_far = Concluded();
    so_far.is_out_of_budget = true;
    bench_.checkpoint(so_far);
  }

  Tuning Concluded() const {
    Tuning tuning = tuning_;
    const std::vector<TrialIndex> faster = Faster();
    const auto winner = std::ranges::find_if(faster, [&](TrialIndex i) { return IsConfirmed(i); });
    if (winner == faster.end()) return tuning;
    tuning.chosen = *winner;
    tuning.trials[*winner].standing = Standing::kWinner;
    tuning.confirmation = tuning.trials[*winner].confirmation;
    return tuning;
  }

  bool IsConfirmed(TrialIndex index) const {
    const std::optional<SubjectTiming>& again = tuning_.trials[index].confirmation;
    return again && Wins(*again);
  }

  // Looks ever further round the center, and starts near again from each new leader.
  void Climb(TrialIndex start) {
    for (center_ = start; !tuning_.is_out_of_budget; center_ = NextCenter()) {
      const Choice center = tuning_.trials[center_].choice;
      const std::optional<std::vector<Choice>> ring = Ring(center, rings_[center_]++);
      if (!ring) return;
      Screen(*ring);
      if (tuning_.is_out_of_budget) return;
      DropLosers(center);
      Race(BestOfEachAxis(center));
    }
  }

  // Among constants there are so many equals that noise alone would keep the search moving.
  TrialIndex NextCenter() const {
    const bool stays = space_.lattice && tuning_.trials[center_].standing == Standing::kFaster &&
                       RatioOf(Leader()).value_or(Ratio()).estimate >
                           (1 - kNegligible) * RatioOf(center_).value_or(Ratio()).estimate;
    return stays ? center_ : Leader();
  }

  std::optional<std::vector<Choice>> Ring(const Choice& center, int number) const {
    if (!space_.lattice) return number == 0 ? std::optional(Neighbors(center)) : std::nullopt;
    switch (number) {
      case 0:
        return space_.lattice->Steps(center);
      case 1:
        return space_.lattice->Leaps(center);
      case 2:
        return Neighbors(center);
      case 3:
        return space_.lattice->Diagonals(center);
      case 4:
        return space_.lattice->Scattered(center);
      default:
        return std::nullopt;
    }
  }

  std::size_t AxesOfPasses() const {
    return space_.sizes.size() - (space_.lattice ? space_.lattice->axes() : 0);
  }

  // Confirms the leader, or else times again what noise has left open. Returns whether it measured.
  bool Settle() {
    if (const TrialIndex leader = Leader(); leader != kTheOriginal) {
      if (IsConfirmed(leader)) return false;
      Confirm(leader);
      return true;
    }
    std::vector<TrialIndex> open;
    for (TrialIndex i = 0; i < tuning_.trials.size(); ++i) {
      if (tuning_.trials[i].is_undecided) open.push_back(i);
    }
    if (open.empty() || tuning_.is_out_of_budget || repeats_++ == kMostRepeats) return false;
    std::ranges::stable_sort(open, {}, [&](TrialIndex i) { return tuning_.trials[i].seconds; });
    const double seconds =
        std::max(limits_.seconds, std::min(2 * tuning_.trials[open[0]].seconds, Left() / 3));
    const double room = Room(seconds, kLargestBatch);
    if (room < 1) return false;
    open.resize(std::min(open.size(), static_cast<std::size_t>(room)));
    Rank(open, seconds, clock_());
    return true;
  }

  // The likeliest option of each axis comes first, in case the budget ends early.
  std::vector<Choice> Neighbors(const Choice& center) const {
    std::vector<Choice> neighbors;
    for (std::size_t option = 0; option < std::ranges::max(space_.sizes); ++option) {
      for (std::size_t axis = 0; axis < AxesOfPasses(); ++axis) {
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
      const Variant &one = trial.candidate.variant, &other = candidate->variant;
      return one.words == other.words && one.subgroup_size == other.subgroup_size &&
             one.groups == other.groups;
    });
    tried_[choice] = twin - trials.begin();
    if (twin != trials.end()) {
      if (std::ranges::count(choice, 0U) + 1 == std::ssize(choice)) {
        twin->candidate.twins.push_back(candidate->variant.name);
      }
      return false;
    }
    const bool needs_tolerance = candidate->point && candidate->point->needs_tolerance;
    trials.push_back(
        {.candidate = std::move(*candidate), .choice = choice, .needs_tolerance = needs_tolerance});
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

  double Left() const { return limits_.budget - (clock_() - start_); }

  // How many candidates a measurement can have, and leave the time for a confirmation.
  double Room(double seconds, std::size_t most) {
    if (!has_measured_ && tuning_.pipeline_seconds == 0)
      tuning_.pipeline_seconds = bench_.pipeline_seconds();
    const double pipelines =
        (Left() - seconds - limits_.seconds) / std::max(tuning_.pipeline_seconds, 1e-3);
    return std::clamp<double>(std::floor(pipelines - 2 * kExtraPipelines - 1),
                              has_measured_ ? 0 : 1, static_cast<double>(most));
  }

  void GiveUpOnLastTrial() {
    tried_.erase(tuning_.trials.back().choice);
    tuning_.trials.pop_back();
    tuning_.is_out_of_budget = true;
  }

  void Screen(const std::vector<Choice>& choices) {
    for (auto next = choices.begin(); next != choices.end();) {
      const double started = clock_();
      std::vector<TrialIndex> batch;
      for (double room = 1; next != choices.end() && static_cast<double>(batch.size()) < room;
           ++next) {
        if (!Add(*next)) continue;
        if (batch.empty())
          room = Room(limits_.seconds / 2, has_measured_ ? kLargestBatch : kFirstBatch);
        if (room < 1) return GiveUpOnLastTrial();
        batch.push_back(tried_.at(*next));
      }
      if (!batch.empty()) Rank(batch, limits_.seconds / 2, started);
    }
  }

  std::optional<Ratio> RatioOf(TrialIndex index) const {
    if (index == kTheOriginal) return Ratio{1, 1, 1};
    const Trial& trial = tuning_.trials[index];
    if (!trial.timing || trial.is_rejected()) return std::nullopt;
    return trial.timing->ratio;
  }
  std::optional<Ratio> RatioOf(const Choice& choice) const {
    return tried_.contains(choice) ? RatioOf(tried_.at(choice)) : std::nullopt;
  }

  void DropLosers(const Choice& center) {
    const double limit = kClearLoss * RatioOf(center).value_or(Ratio()).estimate;
    for (std::size_t axis = 0; axis < AxesOfPasses(); ++axis) {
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
  void Race(const Choice& guess) {
    const double started = clock_();
    std::vector<TrialIndex> field = Faster();
    const double bar = RatioOf(Leader()).value_or(Ratio()).high;
    std::erase_if(field, [&](TrialIndex i) { return RatioOf(i).value_or(Ratio()).low > bar; });
    field.resize(std::min(field.size(), kFinalists));
    const bool is_new = Add(guess);
    if (is_new) field.push_back(tried_.at(guess));
    const auto has_raced = [&](TrialIndex i) { return tuning_.trials[i].has_raced; };
    if (!is_new && (field.size() < 2 || std::ranges::all_of(field, has_raced))) return;
    if (has_measured_ && Room(limits_.seconds, field.size()) < static_cast<double>(field.size())) {
      if (is_new) GiveUpOnLastTrial();
      tuning_.is_out_of_budget = true;
      return;
    }
    for (const TrialIndex i : field) tuning_.trials[i].has_raced = true;
    Rank(field, limits_.seconds, started);
  }

  // Marks those with wrong outputs. The timing is of the rest.
  std::optional<Timing> CheckAndTime(const std::vector<TrialIndex>& batch, double seconds) {
    std::vector<Variant> variants = {tuning_.trials[kTheOriginal].candidate.variant};
    for (const TrialIndex i : batch) variants.push_back(tuning_.trials[i].candidate.variant);
    const Comparison comparison = bench_.compare(variants, seconds);
    has_measured_ = true;
    if (comparison.outcome == Outcome::kUnrepeatable || comparison.outcome == Outcome::kWrong) {
      throw Error("the original's own outputs are unreliable, so no candidate can be checked");
    }
    if (comparison.outcome == Outcome::kWroteNothing || !comparison.gap.empty())
      throw Error("no candidate can be checked. " + comparison.gap);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Trial& trial = tuning_.trials[batch[i]];
      trial.seconds = std::max(trial.seconds, seconds);
      trial.is_undecided = false;
      trial.needs_tolerance |= comparison.variants[i + 1].differences.tolerated != 0;
      if (comparison.variants[i + 1].differs()) trial.standing = Standing::kWrongOutputs;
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
    const double pipelines = static_cast<double>(batch.size()) + kExtraPipelines;
    // The first measurement corrects the guess.
    const double earlier = std::exchange(has_ranked_, true) ? tuning_.pipeline_seconds : 0;
    tuning_.pipeline_seconds =
        std::max({earlier, (clock_() - started - seconds) / pipelines, 1e-3});
    if (!timing) return Checkpoint();
    tuning_.original_seconds = timing->baseline_seconds;
    auto measured = timing->candidates.begin();
    for (const TrialIndex i : batch) {
      Trial& trial = tuning_.trials[i];
      if (trial.standing == Standing::kWrongOutputs) continue;
      trial.standing = Wins(*measured) ? Standing::kFaster : Standing::kNoWin;
      trial.is_undecided = IsUndecided(*measured, *timing);
      trial.timing = *measured++;
    }
    Checkpoint();
  }

  bool Vet(Trial& trial) const {
    if (std::exchange(trial.is_vetted, true)) return true;
    const std::optional<Objection> objection = bench_.vet(trial.candidate);
    if (objection)
      std::tie(trial.standing, trial.objection) = std::tie(objection->standing, objection->text);
    return !objection;
  }

  // Being picked as the best has flattered the leader, and so may the place of its code.
  void Confirm(TrialIndex leader) {
    if (!Vet(tuning_.trials[leader])) return Checkpoint();
    bench_.forget_pipelines();
    const double seconds =
        std::max(limits_.seconds, std::min(tuning_.trials[leader].seconds, Left() / 2));
    if (const std::optional<Timing> timing = CheckAndTime({leader}, seconds)) {
      Trial& trial = tuning_.trials[leader];
      trial.confirmation = tuning_.confirmation = timing->candidates[0];
      if (!IsConfirmed(leader)) trial.standing = Standing::kUnconfirmed;
      trial.is_undecided = IsUndecided(timing->candidates[0], *timing);
    }
    // If it only seemed faster, so may those behind it. They must show their gain again.
    for (const TrialIndex other : IsConfirmed(leader) ? std::vector<TrialIndex>() : Faster()) {
      if (IsConfirmed(other)) continue;
      tuning_.trials[other].standing = Standing::kNoWin;
      tuning_.trials[other].is_undecided = true;
    }
    Checkpoint();
  }

  const SearchSpace& space_;
  const Bench& bench_;
  const SearchLimits limits_;
  const std::function<double()> clock_;
  const double start_;
  Tuning tuning_;
  TrialIndex center_ = kTheOriginal;
  std::map<TrialIndex, int> rings_;  // How many have been tried round each center.
  std::map<Choice, TrialIndex> tried_;
  std::set<std::pair<std::size_t, std::size_t>> losers_;  // An axis and an option.
  int repeats_ = 0;
  bool has_ranked_ = false;
  bool has_measured_ = false;
  bool has_asked_for_spills_ = false;
  std::optional<double> original_spills_;
};

}  // namespace

Tuning TuneByTiming(const SearchSpace& space, const Bench& bench, const SearchLimits& limits,
                    const Findings& earlier) {
  return Search(space, bench, limits).Run(earlier);
}

}  // namespace coopt::runner
