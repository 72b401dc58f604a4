#include "src/runner/check/pass_remedies.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

namespace coopt::runner {
namespace {

using simulator::AccessProfile;
using simulator::Remedy;

auto LineKeyOf(const AccessProfile& access) {
  return std::tuple(access.site.file, access.site.line, access.array, access.kind);
}

// Each is by Remedy::Measure.
auto CountByLine(const simulator::SourceProfile& profile) {
  std::map<decltype(LineKeyOf({})), std::array<std::uint64_t, 3>> counts;
  for (const AccessProfile& access : profile.accesses) {
    std::array<std::uint64_t, 3>& count = counts[LineKeyOf(access)];
    count[Remedy::kRuns] += access.runs;
    count[Remedy::kSectors] += access.sectors;
    count[Remedy::kConflicts] += access.conflicts;
  }
  return counts;
}

}  // namespace

void AddRemedy(const std::string& change, const simulator::SourceProfile& changed,
               simulator::SourceProfile& profile) {
  const auto before = CountByLine(profile), after = CountByLine(changed);
  for (AccessProfile& access : profile.accesses) {
    // One that is not there may have moved to another line or array.
    const auto then = after.find(LineKeyOf(access));
    if (then == after.end()) continue;
    for (const Remedy::Measure measure : {Remedy::kConflicts, Remedy::kSectors, Remedy::kRuns}) {
      const std::uint64_t now = before.at(then->first)[measure];
      if (then->second[measure] >= now) continue;
      const auto alike = std::ranges::count(profile.accesses, then->first, LineKeyOf);
      const std::string scope =
          alike == 1 ? "" : ", for " + std::to_string(alike) + " such accesses together";
      access.remedies.push_back({change + scope, measure, now, then->second[measure]});
      break;
    }
  }
}

}  // namespace coopt::runner
