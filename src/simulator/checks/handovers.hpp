// Which workgroups come before the one that runs, by a release of device scope and then atomics. It
// goes by whole workgroups, so it does not see a barrier that is missing within one of them.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "src/simulator/checks/ordering.hpp"

namespace coopt::simulator {

class Handovers {
 public:
  void BeginWorkgroup(std::uint32_t workgroup);

  // A barrier or an atomic of the running workgroup.
  void Release(Semantics semantics, Time now);
  void Acquire(Semantics semantics);
  void Send(std::uint64_t word, bool continues_sequence);
  void Receive(std::uint64_t word);

  // Whether that access to a buffer has been handed over.
  bool Covers(std::uint32_t workgroup, Time time);

 private:
  // One write of an atomic, with the earlier ones that it passes on.
  struct Link {
    std::uint32_t workgroup;
    Time released;
    std::vector<std::size_t> earlier;
  };

  std::vector<Link> links_;
  std::unordered_map<std::uint64_t, std::size_t> latest_;  // By word.

  std::uint32_t workgroup_ = 0;
  Time released_ = 0;
  std::vector<std::size_t> received_, acquired_, passed_on_;
  // What the acquired links lead to is worked out only when two workgroups touch one word.
  std::vector<std::size_t> unexplored_;
  std::unordered_set<std::size_t> explored_;
  std::unordered_map<std::uint32_t, Time> covered_;
};

}  // namespace coopt::simulator
