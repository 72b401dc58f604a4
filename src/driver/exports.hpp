// Comes first in every source of the library, which is compiled with hidden visibility. What the
// public headers declare is therefore all that it exports.
#pragma once

// These keep their own visibility, and are precompiled.
#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif
#include "coopt/coopt.h"
#include "coopt/coopt.hpp"
#include "coopt/facts.hpp"
#include "coopt/profile.hpp"
#ifdef __GNUC__
#pragma GCC visibility pop
#endif
