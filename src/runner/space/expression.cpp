#include "src/runner/space/expression.hpp"

#include <muParserBase.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "src/io/error.hpp"

namespace coopt::runner {
namespace {

constexpr double kLargestExact = 0x1p53;

double Exact(double value) { return std::abs(value) < kLargestExact ? value : NAN; }

double Quotient(double a, double b) { return b == 0 ? NAN : (a - std::fmod(a, b)) / b; }

template <typename Relation>
double Holds(double a, double b) {
  return std::isnan(a) || std::isnan(b) ? NAN : Relation()(a, b);
}

// Either side may settle it, so one can guard the other.
double Either(double a, double b) { return std::abs(a) > 0 || std::abs(b) > 0 ? 1 : a + b; }
double Both(double a, double b) { return a == 0 || b == 0 ? 0 : Holds<std::logical_and<>>(a, b); }

int ReadInteger(const char* text, int* position, double* value) {
  const bool is_hex = std::string_view(text).starts_with("0x");
  std::uint64_t number = 0;
  const auto [end, error] =
      std::from_chars(text + (is_hex ? 2 : 0), text + std::strlen(text), number, is_hex ? 16 : 10);
  if (error != std::errc()) return 0;
  *position += static_cast<int>(end - text);
  *value = Exact(static_cast<double>(number));
  return 1;
}

}  // namespace

class Expression::Parser final : public mu::ParserBase {
 public:
  Parser() {
    AddValIdent(ReadInteger);
    InitCharSets();
    InitFun();
    InitConst();
    InitOprt();
  }

  Numbers variables;

 private:
  void InitCharSets() override {
    DefineNameChars("0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    DefineOprtChars("+-*/%<>=!&|");
    DefineInfixOprtChars("-!");
  }

  void InitFun() override {
    DefineFun("min", +[](double a, double b) { return std::isnan(b) ? b : std::min(a, b); });
    DefineFun("max", +[](double a, double b) { return std::isnan(b) ? b : std::max(a, b); });
    DefineFun("ceil_div", +[](double a, double b) { return Quotient(Exact(a + b - 1), b); });
  }

  void InitConst() override {
    DefineConst("true", 1);
    DefineConst("false", 0);
  }

  // As in C.
  void InitOprt() override {
    enum Precedence { kOr = 1, kAnd, kEquality, kOrder, kSum, kProduct, kPrefix };
    EnableBuiltInOprt(false);
    DefineOprt("||", Either, kOr);
    DefineOprt("&&", Both, kAnd);
    DefineOprt("==", Holds<std::equal_to<>>, kEquality);
    DefineOprt("!=", Holds<std::not_equal_to<>>, kEquality);
    DefineOprt("<", Holds<std::less<>>, kOrder);
    DefineOprt(">", Holds<std::greater<>>, kOrder);
    DefineOprt("<=", Holds<std::less_equal<>>, kOrder);
    DefineOprt(">=", Holds<std::greater_equal<>>, kOrder);
    DefineOprt("+", [](double a, double b) { return Exact(a + b); }, kSum);
    DefineOprt("-", [](double a, double b) { return Exact(a - b); }, kSum);
    DefineOprt("*", [](double a, double b) { return Exact(a * b); }, kProduct);
    DefineOprt("/", Quotient, kProduct);
    DefineOprt("%", [](double a, double b) { return std::fmod(a, b); }, kProduct);
    DefineInfixOprt("-", +[](double a) { return -a; }, kPrefix);
    DefineInfixOprt("!", +[](double a) { return Holds<std::equal_to<>>(a, 0); }, kPrefix);
  }
};

Expression::Expression(formats::Space::Placed source)
    : source_(std::move(source)), parser_(std::make_shared<Parser>()) {
  try {
    parser_->SetExpr(source_.text);
    for (const auto& [name, unset] : parser_->GetUsedVar()) parser_->variables[name] = NAN;
    for (auto& [name, value] : parser_->variables) parser_->DefineVar(name, &value);
    parser_->Eval();
  } catch (const mu::ParserError& error) {
    throw io::Error(source_.place + ": in '" + source_.text + "': " + error.GetMsg());
  }
  if (parser_->GetNumResults() != 1)
    throw io::Error(source_.place + ": '" + source_.text + "' has a comma outside a function");
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> names;
  names.reserve(parser_->variables.size());
  for (const auto& [name, value] : parser_->variables) names.push_back(name);
  return names;
}

std::optional<std::int64_t> Expression::Evaluate(const Numbers& names) const {
  for (auto& [name, value] : parser_->variables) {
    const auto found = names.find(name);
    value = found != names.end() ? found->second : name.starts_with("has_") ? 0 : NAN;
  }
  const double result = parser_->Eval();
  if (std::isnan(result)) return std::nullopt;
  return static_cast<std::int64_t>(result);
}

}  // namespace coopt::runner
