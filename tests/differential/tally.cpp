#include "tests/differential/tally.hpp"

#include <ostream>

namespace coopt::differential {

void Tally::Add(const Verdict& verdict) {
  auto counts = verdict.counts;
  for (const auto& [key, count] : verdict.counts) {
    const std::size_t dot = key.second.find('.');
    if (dot != std::string::npos) counts[{key.first, key.second.substr(0, dot)}] += count;
  }
  for (const auto& [key, count] : counts) {
    ++totals_[key].programs;
    totals_[key].times += count;
  }
}

std::uint32_t Tally::Programs(Topic topic, const std::string& name) const {
  const auto found = totals_.find({topic, name});
  return found != totals_.end() ? found->second.programs : 0;
}

void Tally::Print(std::ostream& out) const {
  const std::map<Topic, const char*> headings = {
      {Topic::kTrait, "| Family or shape | Programs |\n|---|--:|\n"},
      {Topic::kRewrite,
       "| Pass or rewrite | Programs | Times | Programs, in the whole pipeline "
       "|\n|---|--:|--:|--:|\n"},
      {Topic::kTarget,
       "| Target | Programs | With a rewrite refused for registers | Refusals |\n"
       "|---|--:|--:|--:|\n"}};
  for (const auto& [topic, heading] : headings) {
    out << "\n" << heading;
    for (const auto& [key, total] : totals_) {
      if (key.first != topic) continue;
      const std::string& name = key.second;
      out << "| " << name << " | " << total.programs;
      if (topic == Topic::kRewrite) {
        out << " | " << total.times << " | " << Programs(Topic::kPipelineRewrite, name);
      } else if (topic == Topic::kTarget) {
        const auto found = totals_.find({Topic::kRefusal, name});
        const Total refused = found != totals_.end() ? found->second : Total{};
        out << " | " << refused.programs << " | " << refused.times;
      }
      out << " |\n";
    }
  }
}

}  // namespace coopt::differential
