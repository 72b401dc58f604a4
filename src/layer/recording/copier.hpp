// Copies dispatches' buffers as far as the limits allow, and saves them as workloads.
#pragma once

#include "src/layer/recording/kernel.hpp"

namespace coopt::layer {

class Copier {
 public:
  Copier(const Driver& driver, const Buffers& buffers, RecordingFolder& folder)
      : driver_(driver), buffers_(buffers), folder_(folder) {}

  // Null if there is no room for it now. A later dispatch may find some.
  std::shared_ptr<Kernel::Copy> Plan(VkCommandBuffer commands, Kernel& kernel,
                                     Kernel::Launch& launch, Dispatch dispatch,
                                     const BoundSets& sets);

  // Once the copy has run. The launch then says what came of it.
  void Save(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const;

 private:
  // Throws the reason if there is no room.
  void Allocate(Kernel::Copy& copy);
  void Write(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const;

  const Driver& driver_;
  const Buffers& buffers_;
  RecordingFolder& folder_;
  std::uint64_t held_ = 0;  // Bytes, by all copies.
};

}  // namespace coopt::layer
