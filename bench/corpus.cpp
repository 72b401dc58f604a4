// Reports on ggml's and CubeCL's modules beside spirv-opt -O, in Markdown, and fails if a figure
// has regressed.

#include <array>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <map>
#include <mutex>

#include "bench/ggml.hpp"
#include "bench/matmul.hpp"
#include "coopt/coopt.hpp"
#include "src/io/file.hpp"
#include "src/io/module.hpp"
#include "src/io/parallel.hpp"
#include "src/io/text.hpp"
#include "src/simulator/simulator.hpp"

namespace coopt::bench {
namespace {

// Two subgroups of 8 with 8×8 matrices, which is what lavapipe has.
constexpr std::array kLavapipeTiles = {MatmulTile{16, 24, 32, 24, 16, 8, 8, true},
                                       MatmulTile{16, 32, 16, 16, 16, 8, 8, false}};

// Sums over one version of the modules: the input, stock's output or ours.
struct Column {
  std::size_t valid = 0;
  std::size_t words = 0;
  std::size_t variables = 0;
  std::size_t caches = 0;  // Variables that the optimizer added on purpose.
  std::size_t loads = 0;
  std::size_t multiply_adds = 0;
  std::size_t at_best_ratio = 0;
};

struct Table {
  std::size_t modules = 0;
  Column input, stock, ours;
};

// The large tile is 4×4 matrices for each subgroup, which takes 8 loads for 16 multiply-adds.
bool HasBestRatio(const Counts& counts) {
  return counts.multiply_adds > 0 && 2 * counts.matrix_loads <= counts.multiply_adds;
}

void Add(const Counts& counts, bool valid, Column& column) {
  column.valid += valid;
  column.words += counts.words;
  column.variables += counts.matrix_variables;
  column.loads += counts.matrix_loads;
  column.multiply_adds += counts.multiply_adds;
  column.at_best_ratio += HasBestRatio(counts);
}

Module ReadCubeClModule(const std::filesystem::path& file) {
  return {.name = file.string(), .words = io::ReadModule(file.string())};
}

// Modules by the title of their table, from the demo's file or a folder of tools/dev/test/cubecl
// --extract.
std::map<std::string, std::vector<Module>> ReadCubeCl(const std::filesystem::path& path) {
  if (!std::filesystem::is_directory(path)) {
    return {{"CubeCL, the demo's module only", {ReadCubeClModule(path)}}};
  }
  std::map<std::string, std::vector<Module>> releases;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
    if (entry.path().extension() != ".spv") continue;
    const std::string version = entry.path().parent_path().filename().string();
    releases["CubeCL " + version].push_back(ReadCubeClModule(entry.path()));
  }
  if (releases.empty()) throw io::Error(path.string() + " holds no module");
  return releases;
}

class Survey {
 public:
  void Run(const std::vector<Module>& modules) {
    const std::vector<const Module*> plain = PlainMatmuls(modules);
    if (plain.empty()) Fail("no matmul has f32 operands, so none can be executed");
    // The first task keeps the one device busy while other threads count.
    io::ForEachInParallel(modules.size() + 1, io::CoreCount(), [&](std::size_t task) {
      if (task == 0) return Execute(plain);
      const Module& module = modules[task - 1];
      Measure(module, {}, OurOptions({}), all_);
      const Specializations large = kLargeTile.ById();
      if (module.is_matmul) Measure(module, large, OurOptions(large), matmuls_);
    });
  }

  void AddCubeCl(const std::string& title, const std::vector<Module>& modules) {
    Table& table = cubecl_[title];
    io::ForEachInParallel(modules.size(), io::CoreCount(), [&](std::size_t i) {
      Options options = OurOptions({});
      // Some break a rule of Vulkan as CubeCL emits them. They count as invalid in every column.
      if (!WhyInvalid(modules[i].words).empty()) options.target_env = "spv1.6";
      Measure(modules[i], {}, options, table);
    });
    if (table.ours.variables != 0) Fail(title + ": matrix variables are left");
    if (table.ours.loads >= table.input.loads) Fail(title + ": no matrix load is removed");
  }

  void Print(std::ostream& out) const {
    Heading(out, "All " + std::to_string(all_.modules) + " modules, as shipped");
    Row(out, "Valid", all_, &Column::valid);
    Row(out, "Function variables that hold matrices", all_, &Column::variables);
    Row(out, "Of those, new arrays that cache a sequence of tiles", all_, &Column::caches);
    Row(out, "Words", all_, &Column::words);
    out << "\n";
    Heading(out, "The " + std::to_string(matmuls_.modules) + " matmuls, large tile");
    Row(out, "Valid", matmuls_, &Column::valid);
    Row(out, "Function variables that hold matrices", matmuls_, &Column::variables);
    Row(out, "Matrix loads", matmuls_, &Column::loads);
    Row(out, "Multiply-adds", matmuls_, &Column::multiply_adds);
    Row(out, "Loads per multiply-add", matmuls_, [](const Column& column) {
      return static_cast<double>(column.loads) / static_cast<double>(column.multiply_adds);
    });
    Row(out, "Kernels with one load per two multiply-adds", matmuls_, &Column::at_best_ratio);
    Row(out, "Words", matmuls_, &Column::words);
    for (const auto& [title, table] : cubecl_) {
      out << "\n";
      Heading(out, title);
      Row(out, "Valid, of " + std::to_string(table.modules), table, &Column::valid);
      Row(out, "Function variables that hold matrices", table, &Column::variables);
      Row(out, "Matrix loads", table, &Column::loads);
      Row(out, "Multiply-adds", table, &Column::multiply_adds);
      Row(out, "Words", table, &Column::words);
    }
    out << "\nExecuted on lavapipe:\n\n";
    for (const std::string& line : executed_) out << "- " << line << ".\n";
    out << "\nSimulated, with subgroups of 32 and 16×16 matrices:\n\n- " << simulated_ << ".\n";
  }

  const std::vector<std::string>& failures() const { return failures_; }

 private:
  static void Heading(std::ostream& out, const std::string& title) {
    out << "| " << title << " | Input | `spirv-opt -O` " << StockVersion() << " | spirv-coopt |\n"
        << "|---|--:|--:|--:|\n";
  }

  template <typename Figure>
  static void Row(std::ostream& out, const std::string& label, const Table& table, Figure figure) {
    out << "| " << label << std::fixed << std::setprecision(2);
    for (const Column& column : {table.input, table.stock, table.ours}) {
      out << " | " << std::invoke(figure, column);
    }
    out << " |\n";
  }

  void Fail(const std::string& message) {
    const std::scoped_lock lock(mutex_);
    failures_.push_back(message);
  }

  void Execute(const std::vector<const Module*>& plain) {
    if (plain.empty()) return;
    try {
      for (std::size_t i = 0; i < kLavapipeTiles.size(); ++i)
        executed_.push_back(CheckMatmul(*plain[i % plain.size()], kLavapipeTiles[i]));
      simulated_ = SimulateMatmul(*plain[0], kLargeTile);
    } catch (const std::runtime_error& error) {
      Fail(error.what());
    }
  }

  void Measure(const Module& module, const Specializations& constants, const Options& options,
               Table& table) {
    const std::string name = module.name + (constants.empty() ? ": " : ", large tile: ");
    const Result ours = Optimize(module.words, options);
    if (!ours.ok()) {
      Fail(name + ours.error);
    } else if (!constants.empty() && !HasBestRatio(ours.statistics.after)) {
      Fail(name + std::to_string(ours.statistics.after.matrix_loads) + " loads for " +
           std::to_string(ours.statistics.after.multiply_adds) + " multiply-adds");
    }
    const bool is_accepted = ours.status != Status::kInvalidInput;
    const Words stock = is_accepted ? OptimizeWithStock(module.words, constants) : Words();
    // Ours has validated both modules, if by other rules than the table's.
    const bool by_same_rules = options.target_env == OurOptions({}).target_env;
    const bool input_is_valid = by_same_rules ? is_accepted : WhyInvalid(module.words).empty();
    const bool ours_is_valid = ours.ok() && (by_same_rules || WhyInvalid(ours.words).empty());
    const bool stock_is_valid = !stock.empty() && WhyInvalid(stock).empty();
    const Counts input_counts = Count(module.words).value_or(Counts());
    const Counts stock_counts = Count(stock).value_or(Counts());

    const std::scoped_lock lock(mutex_);
    ++table.modules;
    Add(input_counts, input_is_valid, table.input);
    Add(stock_counts, stock_is_valid, table.stock);
    Add(ours.statistics.after, ours_is_valid, table.ours);
    for (const auto& [code, count] : ours.statistics.rewrites) {
      if (code.starts_with("sequences.")) table.ours.caches += count;
    }
  }

  std::mutex mutex_;
  Table all_;
  Table matmuls_;
  std::map<std::string, Table> cubecl_;
  std::vector<std::string> executed_;
  std::string simulated_;
  std::vector<std::string> failures_;
};

std::vector<std::string> SurveySimulator(const std::vector<Module>& modules) {
  std::map<std::string, std::size_t> reasons;
  std::size_t refused = 0;
  for (const Module& module : modules) {
    const std::string obstacle = simulator::FindObstacle(module.words, {.subgroup_size = 32});
    if (obstacle.empty()) continue;
    ++refused;
    ++reasons[obstacle.substr(obstacle.rfind(": ") + 1)];
  }
  std::cout << "The simulator refuses " << refused << " of " << modules.size()
            << " compute modules.\n";
  for (const auto& [reason, count] : reasons) std::cout << "- " << count << ":" << reason << "\n";
  std::cout << SimulateMatmul(*PlainMatmuls(modules).at(0), kLargeTile) << ".\n"
            << SimulateTensorMatmul(modules) << ".\n";
  if (50 * refused >= modules.size()) return {"that is 2% or more"};
  return {};
}

void Extract(const std::vector<Module>& modules, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (const Module& module : modules) {
    io::WriteFile(folder / (module.name + ".spv"), io::AsBytes(module.words));
  }
}

std::vector<std::string> Run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3 && arguments[1] == "--extract") {
    Extract(ReadModules(arguments[0]), arguments[2]);
    return {};
  }
  if (arguments.size() == 2 && arguments[1] == "--simulator")
    return SurveySimulator(ReadModules(arguments[0], /*needs_matrices=*/false));
  const bool has_cubecl = arguments.size() == 3 && arguments[1] == "--cubecl";
  if (arguments.size() != 1 && !has_cubecl) {
    return {
        "usage: coopt-corpus LIBGGML-VULKAN.SO [--extract FOLDER | --cubecl PATH | --simulator]"};
  }
  Survey survey;
  if (has_cubecl) {
    for (const auto& [title, modules] : ReadCubeCl(arguments[2])) survey.AddCubeCl(title, modules);
  }
  survey.Run(ReadModules(arguments[0]));
  survey.Print(std::cout);
  return survey.failures();
}

}  // namespace
}  // namespace coopt::bench

int main(int argc, char** argv) {
  std::vector<std::string> failures;
  try {
    failures = coopt::bench::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    failures = {error.what()};
  }
  for (const std::string& failure : failures) {
    std::cerr << "coopt-corpus: error: " << coopt::io::TerminalSafeLines(failure) << "\n";
  }
  return failures.empty() ? 0 : 1;
}
