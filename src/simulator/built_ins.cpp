#include "src/simulator/built_ins.hpp"

namespace coopt::simulator {

std::optional<std::array<std::uint32_t, 4>> ValueOf(spv::BuiltIn built_in, const Code& code,
                                                    const Triple& groups, const Triple& group,
                                                    std::uint32_t invocation) {
  using enum spv::BuiltIn;
  using Components = std::array<std::uint32_t, 4>;
  const auto [width, height, depth] = code.local_size;
  const Triple local = {invocation % width, invocation / width % height,
                        invocation / width / height};
  const std::uint32_t lane = invocation % code.subgroup_size;
  const Lanes all = Lanes::Below(code.subgroup_size);
  const auto mask = [](Lanes lanes) {
    return Components{lanes.Word(0), lanes.Word(1), lanes.Word(2), lanes.Word(3)};
  };
  // clang-format off
  switch (built_in) {
    case NumWorkgroups: return Components{groups[0], groups[1], groups[2]};
    case WorkgroupSize: return Components{width, height, depth};
    case WorkgroupId: return Components{group[0], group[1], group[2]};
    case LocalInvocationId: return Components{local[0], local[1], local[2]};
    case LocalInvocationIndex: return Components{invocation};
    case GlobalInvocationId:
      return Components{group[0] * width + local[0], group[1] * height + local[1],
                        group[2] * depth + local[2]};
    case SubgroupSize: return Components{code.subgroup_size};
    case NumSubgroups: return Components{code.subgroups()};
    case SubgroupId: return Components{invocation / code.subgroup_size};
    case SubgroupLocalInvocationId: return Components{lane};
    case SubgroupEqMask: return mask(Lanes::Only(lane));
    case SubgroupLtMask: return mask(Lanes::Below(lane));
    case SubgroupLeMask: return mask(Lanes::Below(lane + 1));
    case SubgroupGtMask: return mask(all - Lanes::Below(lane + 1));
    case SubgroupGeMask: return mask(all - Lanes::Below(lane));
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace coopt::simulator
