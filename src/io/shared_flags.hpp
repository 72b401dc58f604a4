// Flags that both programs take, and how both read numbers. `app` is a CLI::App, whose header takes
// long to compile.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <type_traits>

#include "coopt/options.hpp"
#include "src/io/error.hpp"
#include "src/io/spec.hpp"

namespace coopt::io {

// Decimal, or hexadecimal after 0x. Throws Error.
template <typename Number>
Number ReadNumber(const std::string& flag, const std::string& given) {
  const std::string text = Trim(given);
  const char* begin = text.data() + (text.starts_with('+') ? 1 : 0);
  const char* end = text.data() + text.size();
  Number number = 0;
  std::from_chars_result read;
  if constexpr (std::is_integral_v<Number>) {
    const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    read = std::from_chars(begin + (is_hexadecimal ? 2 : 0), end, number, is_hexadecimal ? 16 : 10);
  } else {
    read = std::from_chars(begin, end, number);
  }
  if (read.ec == std::errc() && read.ptr == end) return number;
  const char* expected = read.ec == std::errc::result_out_of_range ? "is out of range"
                         : std::is_integral_v<Number> ? "is not a whole number, such as 32"
                                                      : "is not a number, such as 0.5";
  throw Error(flag + ": '" + given + "' " + expected);
}

// CLI11 itself drops commas and underscores, so that 3,2 would be 32, and takes 010 for 8.
template <typename Number, typename Variable>
auto* AddNumberAs(auto& app, const std::string& flag, Variable& variable, const std::string& help) {
  const std::string name = flag.substr(flag.rfind("--"));
  const auto read = [name, &variable](const std::string& text) {
    variable = ReadNumber<Number>(name, text);
  };
  return app.template add_option_function<std::string>(flag, read, help)
      ->type_name(std::is_integral_v<Number> ? "N" : "NUMBER");
}

template <typename Number>
auto* AddNumber(auto& app, const std::string& flag, Number& variable, const std::string& help) {
  return AddNumberAs<Number>(app, flag, variable, help);
}

template <typename Number>
auto* AddNumber(auto& app, const std::string& flag, std::optional<Number>& variable,
                const std::string& help) {
  return AddNumberAs<Number>(app, flag, variable, help);
}

// Of the two, the last counts.
void AddBindingFlags(auto& app, Options& options) {
  const auto add = [&](const char* flag, bool are_distinct, const char* help) {
    const auto set = [&options, are_distinct] {
      options.assume_bindings_distinct = are_distinct;
      options.assume_bindings_alias = !are_distinct;
    };
    app.add_flag_callback(flag, set, help)->trigger_on_parse();
  };
  add("--assume-bindings-distinct", true, "No buffer is bound twice");
  add("--assume-bindings-alias", false, "Bindings without Restrict may be one buffer; the default");
}

}  // namespace coopt::io
