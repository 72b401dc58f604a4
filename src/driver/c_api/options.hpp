#pragma once

#include <string>

#include "coopt/coopt.h"
#include "coopt/options.hpp"

struct coopt_options {
  coopt::Options options;
  std::string error;
};
