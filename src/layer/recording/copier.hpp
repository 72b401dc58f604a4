// Copies dispatches' buffers as far as the limits allow, and saves them as workloads.
#pragma once

#include "src/layer/recording/kernel.hpp"

namespace coopt::layer {

class Copier {
 public:
  Copier(const Driver& driver, const Buffers& buffers, const RecordingFolder& folder)
      : driver_(driver), buffers_(buffers), folder_(folder) {}

  // Null if there is no room for it now. A later dispatch may find some.
  std::shared_ptr<Kernel::Copy> Plan(VkCommandBuffer commands, const Kernel& kernel,
                                     Kernel::Launch& launch, Dispatch dispatch,
                                     const BoundSets& sets);

  // Once the copy has run. The launch then says what came of it.
  void Save(const Kernel& kernel, Kernel::Launch& launch, Kernel::Copy& copy) const;

 private:
  const Driver& driver_;
  const Buffers& buffers_;
  const RecordingFolder& folder_;
  std::vector<std::weak_ptr<Kernel::Copy>> copies_;
};

}  // namespace coopt::layer
