// The forms of a module that are compared.
#pragma once

#include <string>

#include "coopt/options.hpp"
#include "src/runner/plan.hpp"

namespace coopt::runner {

struct Variant {
  std::string name;
  Words words;
};

// Drivers may do anything with an invalid module. Throws Error, which starts with the name.
void RequireValid(const Variant& variant);

// "coopt": our optimizer's output, with `fixed` as its --spec.
Variant OptimizeWithCoopt(const Words& words, Options options, const vulkan::SpecValues& fixed);

// "spirv-opt -O".
Variant OptimizeWithStock(const Words& words);

}  // namespace coopt::runner
