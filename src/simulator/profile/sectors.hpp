// What an access to a buffer costs, and would cost if its bytes were shared out better.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "src/simulator/observer.hpp"

namespace coopt::simulator {

class SectorTally {
 public:
  // One run of the access. Only those of single invocations can be shared out otherwise.
  void Add(const Access& access, const Memory& memory);
  // Nothing is shared out between workgroups.
  void EndWorkgroup(std::uint32_t subgroup_size);
  void Fill(AccessProfile& profile) const;

 private:
  std::vector<reflect::ByteRange> of_workgroup_;
  std::uint64_t sectors_ = 0, fewest_ = 0;
  std::uint64_t sectors_in_order_ = 0;  // If neighboring invocations took neighboring addresses.
  std::uint64_t wide_runs_ = 0;         // If each took 16 bytes.
  bool is_dense_ = true;                // Those 16 bytes would hold nothing else.
};

}  // namespace coopt::simulator
