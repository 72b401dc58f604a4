#pragma once

#include <map>

#include "src/simulator/code.hpp"

namespace coopt::simulator {

// For Fault::places and an outcome's reads.
std::uint64_t PlaceOf(std::initializer_list<std::uint64_t> parts);

// Keeps one fault for each instruction and kind, in the order in which they first happen.
class FaultLog {
 public:
  explicit FaultLog(const Code& code) : code_(code) {}

  // Steps go by their indices, and `other` may be 0. `describe` is called only the first time.
  template <typename Describe>
  Fault& Add(FaultKind kind, std::uint32_t step, std::uint32_t other, std::uint64_t place,
             const Describe& describe) {
    const auto [entry, is_new] = indices_.try_emplace({kind, step}, faults_.size());
    if (is_new) Begin(kind, step, other, describe());
    faults_[entry->second].places.insert(place);
    return faults_[entry->second];
  }

  // An undefined value is harmless until it matters, as `effect` says that this one does.
  template <typename Describe>
  void AddUndefined(std::uint32_t origin, std::uint32_t user, std::uint64_t place,
                    const Describe& effect) {
    const bool is_read = ReadsMemory(code_.steps[origin]);
    Add(is_read ? FaultKind::kUnwrittenRead : FaultKind::kUndefinedValue, origin, user, place, [&] {
      return (is_read ? "it reads memory that nothing has written, and the value "
                      : "its result is undefined, and ") +
             std::string(effect());
    }).follows = indices_.contains({FaultKind::kOutOfBounds, origin});
  }

  std::vector<Fault> Take() { return std::move(faults_); }

 private:
  static bool ReadsMemory(const Step& step);
  void Begin(FaultKind kind, std::uint32_t step, std::uint32_t other, std::string message);

  const Code& code_;
  std::vector<Fault> faults_;
  std::map<std::pair<FaultKind, std::uint32_t>, std::size_t> indices_;
};

}  // namespace coopt::simulator
