#include "src/io/remarks.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

namespace coopt::io {

std::vector<RemarkGroup> GroupByCause(std::span<const Remark> remarks) {
  std::vector<RemarkGroup> causes;
  std::map<std::tuple<Remark::Kind, std::string, std::string>, std::size_t> indices;
  for (const Remark& remark : remarks) {
    const auto [entry, is_new] =
        indices.try_emplace({remark.kind, remark.pass, remark.reason}, causes.size());
    if (is_new) causes.emplace_back();
    causes[entry->second].push_back(&remark);
  }
  std::ranges::stable_sort(causes, {}, [](const RemarkGroup& cause) {
    return std::pair(cause[0]->kind, -std::ssize(cause));
  });
  return causes;
}

RemarkGroup OnePerLine(const RemarkGroup& cause) {
  RemarkGroup firsts;
  std::set<std::pair<std::string, std::uint32_t>> lines;
  for (const Remark* remark : cause) {
    if (lines.emplace(remark->site.file, remark->site.line).second) firsts.push_back(remark);
  }
  return firsts;
}

}  // namespace coopt::io
