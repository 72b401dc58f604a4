#include "src/runner/tune/findings.hpp"

#include "src/driver/hash.hpp"
#include "src/formats/json_writer.hpp"

namespace coopt::runner {
namespace {

formats::Json Pack(const std::optional<SubjectTiming>& timing) {
  if (!timing) return nullptr;
  return {timing->seconds, timing->ratio.estimate, timing->ratio.low, timing->ratio.high,
          static_cast<int>(timing->verdict)};
}

template <typename Enum>
Enum Numbered(const formats::Json& json, Enum last) {
  return static_cast<Enum>(std::clamp(json.get<int>(), 0, static_cast<int>(last)));
}

std::optional<SubjectTiming> Unpack(const formats::Json& json) {
  if (json.is_null()) return std::nullopt;
  return SubjectTiming{json.at(0),
                       {json.at(1), json.at(2), json.at(3)},
                       Numbered(json.at(4), Verdict::kInconclusive)};
}

}  // namespace

std::string FormatFindings(const Tuning& tuning) {
  formats::Json trials = formats::Json::array();
  for (const Trial& trial : std::span(tuning.trials).subspan(1)) {
    const Standing standing =
        trial.standing == Standing::kWinner ? Standing::kFaster : trial.standing;
    trials.push_back({trial.choice, Hash(trial.candidate.variant.words), static_cast<int>(standing),
                      Pack(trial.timing), Pack(trial.confirmation), trial.is_undecided,
                      trial.has_raced, trial.seconds, trial.needs_tolerance, trial.is_vetted,
                      trial.objection});
  }
  return formats::Dump({tuning.original_seconds, tuning.pipeline_seconds, trials}, -1);
}

Findings ParseFindings(const std::string& text) try {
  const formats::Json json = formats::Json::parse(text);
  Findings findings = {.original_seconds = json.at(0), .pipeline_seconds = json.at(1)};
  for (const formats::Json& each : json.at(2)) {
    const Trial trial = {.standing = Numbered(each.at(2), Standing::kNotSimulated),
                         .timing = Unpack(each.at(3)),
                         .is_undecided = each.at(5),
                         .choice = each.at(0).get<Choice>(),
                         .confirmation = Unpack(each.at(4)),
                         .seconds = each.at(7),
                         .has_raced = each.at(6),
                         .needs_tolerance = each.at(8),
                         .is_vetted = each.at(9),
                         .objection = each.at(10)};
    findings.trials.emplace_back(trial, each.at(1).get<std::uint64_t>());
  }
  return findings;
} catch (const formats::Json::exception&) {
  return {};
}

}  // namespace coopt::runner
