#include "src/runner/machine_code/main_loop.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <span>
#include <sstream>

namespace coopt::runner {
namespace {

struct Operation {
  std::string mnemonic;
  std::string target;  // The label that it may branch to.
  bool falls_through;
  std::vector<std::size_t> predecessors;
};

Operation ParseOperation(std::span<const std::string> words) {
  const bool is_predicated = words[0][0] == '@';
  const auto equals = std::ranges::find(words, "=");
  const auto mnemonic =
      equals != words.end() ? equals + 1 : words.begin() + (is_predicated ? 1 : 0);
  if (mnemonic == words.end()) return {"", "", true};
  const bool branches = *mnemonic == "bra" || mnemonic->find("branch") != std::string::npos;
  const bool leaves = *mnemonic == "s_branch" || *mnemonic == "s_endpgm" || *mnemonic == "exit" ||
                      (*mnemonic == "bra" && (words.end() - mnemonic < 3 || mnemonic[1] == "pT"));
  return {*mnemonic, branches ? words.back() : "", is_predicated || !leaves};
}

// RADV writes "BB7:" and "s_branch BB7 ; bits".
// NVK writes "block.u 7 L9 [6] -> {", "@p0 r1 = mov r2 // waits" and "bra pT L9".
std::vector<Operation> ParseListing(const std::string& text) {
  std::vector<Operation> code;
  std::map<std::string, std::size_t> labels;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream stream(line.substr(0, std::min(line.find(';'), line.find("//"))));
    const std::vector<std::string> words(std::istream_iterator<std::string>(stream), {});
    if (words.empty() || words[0] == "}") continue;
    if (words[0].ends_with(':')) {
      labels[words[0].substr(0, words[0].size() - 1)] = code.size();
    } else if (words.back() == "{" && words.size() > 2) {
      labels[words[2]] = code.size();
    } else {
      code.push_back(ParseOperation(words));
    }
  }
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].falls_through && i + 1 < code.size()) code[i + 1].predecessors.push_back(i);
    const auto target = labels.find(code[i].target);
    if (target != labels.end() && target->second < code.size())
      code[target->second].predecessors.push_back(i);
  }
  return code;
}

// What leads back to the header. The code after a loop may stand in the middle of it.
std::set<std::size_t> LoopAt(const std::vector<Operation>& code, std::size_t header) {
  std::set<std::size_t> loop;
  std::vector<std::size_t> pending;
  const auto reach_sources_of = [&](std::size_t at) {
    std::ranges::copy_if(code[at].predecessors, std::back_inserter(pending),
                         [&](std::size_t from) { return from >= header; });
  };
  for (reach_sources_of(header); !pending.empty();) {
    const std::size_t at = pending.back();
    pending.pop_back();
    if (loop.insert(at).second) reach_sources_of(at);
  }
  return loop.contains(header) ? loop : std::set<std::size_t>();
}

std::uint32_t Is(const Operation& operation, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts,
                             [&](auto start) { return operation.mnemonic.starts_with(start); });
}

void Add(const Operation& operation, MachineCounts& counts) {
  ++counts.instructions;
  counts.multiply_adds += Is(operation, {"v_wmma", "v_swmmac", "hmma", "imma"});
  // Some of RDNA's only exchange registers.
  counts.shared_memory += Is(operation, {"ds_", "ld.shared", "st.shared", "ldsm"}) -
                          Is(operation, {"ds_swizzle", "ds_permute", "ds_bpermute"});
  counts.global_memory += Is(
      operation, {"buffer_load", "buffer_store", "buffer_atomic", "global_load", "global_store",
                  "global_atomic", "scratch_", "ld.global", "st.global", "ld.local", "st.local"});
  // RDNA4 signals, and then waits.
  counts.barriers += Is(operation, {"s_barrier", "bar."}) - Is(operation, {"s_barrier_wait"});
}

}  // namespace

std::vector<std::pair<std::string, double>> MachineCounts::PerMultiplyAdd() const {
  const double each = multiply_adds;
  return {{"instructions", instructions / each},
          {"shared memory", shared_memory / each},
          {"global memory", global_memory / each},
          {"barriers", barriers / each}};
}

std::optional<MainLoop> CountMainLoop(const std::map<std::string, std::string>& listings) {
  const auto found = std::ranges::find_if(listings, [](const auto& each) {
    return each.first == "Assembly" || each.first == "NAK assembly";
  });
  if (found == listings.end()) return std::nullopt;
  const std::vector<Operation> code = ParseListing(found->second);
  MainLoop counts;
  std::set<std::size_t> headers;
  // Backwards, so that a loop comes after those in it.
  for (std::size_t header = code.size(); header-- > 0;) {
    const std::set<std::size_t> loop = LoopAt(code, header);
    if (std::ranges::any_of(loop, [&](std::size_t at) { return headers.contains(at); })) continue;
    MachineCounts own;
    for (const std::size_t at : loop) Add(code[at], own);
    if (own.multiply_adds == 0) continue;
    for (const std::size_t at : loop) Add(code[at], counts.total);
    counts.loops.insert(counts.loops.begin(), own);
    headers.insert(header);
  }
  for (std::size_t at = 0; headers.empty() && at < code.size(); ++at) Add(code[at], counts.total);
  return counts.total.multiply_adds != 0 ? std::optional(counts) : std::nullopt;
}

}  // namespace coopt::runner
