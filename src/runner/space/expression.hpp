// A space's arithmetic on integers.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "src/formats/space.hpp"

namespace coopt::runner {

// Doubles hold the integers exactly. One that is too large, or a quotient by 0, is NaN.
using Numbers = std::map<std::string, double>;

class Expression {
 public:
  // Throws Error, with the place, if it is malformed.
  explicit Expression(formats::Space::Placed source);

  const formats::Space::Placed& source() const { return source_; }
  std::vector<std::string> names() const;

  // A name that is not given is NaN, or 0 if it starts with "has_". Empty if the result is NaN.
  std::optional<std::int64_t> Evaluate(const Numbers& names) const;

 private:
  class Parser;
  formats::Space::Placed source_;
  std::shared_ptr<Parser> parser_;
};

}  // namespace coopt::runner
