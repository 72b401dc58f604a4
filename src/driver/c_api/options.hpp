#pragma once

#include <stdexcept>
#include <string>

#include "coopt/coopt.h"
#include "coopt/options.hpp"

struct coopt_options {
  coopt::Options options;
  std::string error;
};

namespace coopt::c_api {

// Runs a setter, which throws std::invalid_argument before it changes anything.
template <typename Setter>
coopt_status Set(coopt_options* handle, Setter setter) noexcept {
  if (handle == nullptr) return COOPT_BAD_OPTIONS;
  handle->error.clear();
  try {
    try {
      setter(handle->options);
      return COOPT_OK;
    } catch (const std::invalid_argument& error) {
      handle->error = error.what();
      return COOPT_BAD_OPTIONS;
    }
  } catch (const std::exception&) {
    handle->error = "out of memory";  // Short enough to need none.
    return COOPT_OUT_OF_MEMORY;
  }
}

inline std::string Text(const char* text) {
  if (text == nullptr) throw std::invalid_argument("the name is null");
  return text;
}

}  // namespace coopt::c_api
