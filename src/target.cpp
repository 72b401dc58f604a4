#include "coopt/options.hpp"

namespace coopt {

std::vector<Target> BuiltInTargets() {
  return {{"generic"}, {"nvidia"}, {"amd-rdna3"}, {"amd-rdna4"}, {"unlimited"}};
}

std::optional<Target> FindTarget(std::string_view name) {
  for (Target& target : BuiltInTargets()) {
    if (target.name == name) return std::move(target);
  }
  return std::nullopt;
}

}  // namespace coopt
