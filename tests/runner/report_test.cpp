#include "src/runner/report/report.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

namespace coopt::runner {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ReportTest : public testing::Test {
 protected:
  ReportTest() {
    Comparison timed = {.variants = {{"original"}, {"spirv-opt -O"}, {"coopt"}}, .written = 4};
    timed.timing = {.baseline_seconds = 2e-3,
                    .control = {2e-3, {1, 0.995, 1.005}, Verdict::kSame},
                    .candidates = {{3e-3, {1.5, 1.4, 1.6}, Verdict::kSlower},
                                   {1e-3, {0.5, 0.45, 0.55}, Verdict::kFaster}}};
    Comparison different = {Outcome::kDifferent, {{"original"}, {"coopt"}}};
    different.variants[1].differences = {.count = 1, .first = {{hostile_, 0, hostile_, "1", "2"}}};
    suite_.workloads = {{.name = "timed", .comparison = timed},
                        {.name = "broken", .comparison = different},
                        {.name = "absent", .skipped = hostile_}};
  }

  std::string hostile_ = "=1+\"<script>\x1b[2J\xff\n";
  SuiteResult suite_ = {{hostile_, " @x", "discrete GPU"}, "generic"};
};

TEST_F(ReportTest, TextShowsRatiosAndCommandsNoTerminal) {
  const std::string text = SuiteText(suite_);
  EXPECT_THAT(text,
              HasSubstr("2.000 ms  1.500 [1.400, 1.600]  slower  0.500 [0.450, 0.550]  faster"));
  EXPECT_THAT(text, HasSubstr("broken: Outputs DIFFER; coopt in 1 element."));
  EXPECT_EQ(text.find_first_of("\x1b\xff"), std::string::npos);
}

TEST_F(ReportTest, JsonIsValidAndVersioned) {
  const auto json = nlohmann::json::parse(SuiteJson(suite_));
  EXPECT_EQ(json["version"].get<int>(), 1);
  EXPECT_EQ(json["device"]["name"].get<std::string>(), "=1+\"<script>\x1b[2J\xef\xbf\xbd\n");
  EXPECT_EQ(json["workloads"][0]["variants"][2]["ratio_high"].get<double>(), 0.55);
  EXPECT_EQ(json["workloads"][1]["outcome"].get<std::string>(), "different");
  EXPECT_EQ(json["workloads"][2]["outcome"].get<std::string>(), "skipped");
}

TEST_F(ReportTest, CsvHasEqualRowsAndNoFormulas) {
  const std::string csv = SuiteCsv(suite_);
  EXPECT_THAT(csv, HasSubstr(R"(1,"'=1+""<script>\x1b[2J\xff\x0a","' @x",)"));
  EXPECT_THAT(csv, HasSubstr(",0.001,0.5,0.45,0.55,faster,"));
  std::vector<std::ptrdiff_t> commas;
  std::istringstream lines(csv);
  for (std::string line; std::getline(lines, line);)
    commas.push_back(std::ranges::count(line, ','));
  EXPECT_EQ(commas, std::vector<std::ptrdiff_t>(1 + 3 + 2 + 1, 15));
}

TEST_F(ReportTest, HtmlHasAChartAndNothingToRunOrFetch) {
  const std::string html = SuiteHtml(suite_);
  EXPECT_THAT(html, HasSubstr("<title>coopt: 0.500 [0.450, 0.550], faster</title>"));
  for (const char* forbidden : {"<script", "http", "src=", "href=", "\xff", "nan"}) {
    EXPECT_THAT(html, Not(HasSubstr(forbidden)));
  }
}

TEST_F(ReportTest, ATimingStaysWithItsVariantWhenAnEarlierOneDiffers) {
  Comparison& comparison = suite_.workloads[0].comparison.value();
  comparison.outcome = Outcome::kDifferent;
  comparison.variants[1].differences.count = 1;
  std::vector<SubjectTiming>& timed = comparison.timing.value().candidates;
  timed.erase(timed.begin());
  EXPECT_THAT(SuiteText(suite_), HasSubstr("differs  0.500 [0.450, 0.550]  faster"));
  EXPECT_THAT(SuiteCsv(suite_), HasSubstr(R"("spirv-opt -O",,0,,,,,,)"));
  EXPECT_THAT(SuiteCsv(suite_), HasSubstr(R"("coopt",,0,0.001,0.5,)"));
  EXPECT_THAT(SuiteHtml(suite_), HasSubstr("<title>coopt: 0.500"));
  EXPECT_THAT(SuiteHtml(suite_), Not(HasSubstr("<title>spirv-opt -O")));
  const auto variants = nlohmann::json::parse(SuiteJson(suite_))["workloads"][0]["variants"];
  EXPECT_FALSE(variants[1].contains("ratio"));
  EXPECT_EQ(variants[2]["ratio"].get<double>(), 0.5);
}

TEST_F(ReportTest, JsonReadsBack) {
  suite_.pending = {"later"};
  suite_.settings = "--fast-math";
  suite_.workloads.push_back({.name = "lost", .error = "the device was lost"});
  WorkloadResult partial = suite_.workloads[0];
  partial.error = "spirv-opt -O crashed";
  partial.comparison.value().variants[1].ran = false;
  partial.comparison.value().variants[2].made_for = MadeFor{"nvidia", 32};
  partial.comparison.value().variants[2].counts = Counts{.instructions = 9, .matrix_loads = 3};
  suite_.workloads.push_back(partial);
  const std::string text = SuiteJson(suite_);
  EXPECT_EQ(SuiteJson(ParseSuiteJson(text)), text);
  EXPECT_THROW(ParseSuiteJson(text.substr(0, text.size() / 2)), Error);
}

TEST(Estimates, ReadNvidiasOwnDriver) {
  std::vector<vulkan::Statistic> statistics;
  for (const auto& [name, value] : {std::pair{"Register Count", 168U},
                                    {"Binary Size", 16000U},
                                    {"Stack Size", 16U},
                                    {"Shared Memory Size", 4096U},
                                    {"Local Memory Size", 32U}}) {
    VkPipelineExecutableStatisticKHR raw = {
        .format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR,
        .value = {.u64 = std::uint64_t{1} << 36 | value}};
    std::string_view(name).copy(raw.name, sizeof raw.name);
    statistics.push_back({name, vulkan::ValueOf(raw)});
    EXPECT_EQ(statistics.back().value, value) << name;
  }
  EXPECT_THAT(CommonFigures(statistics), ElementsAre(1000, 168, 12, std::nullopt, std::nullopt));
}

TEST(Estimates, GoByEachDriversNames) {
  const vulkan::Statistic radv[] = {{"Pre-Sched VGPRs", 9}, {"VGPRs", 240},
                                    {"Spilled SGPRs", 1},   {"Spilled VGPRs", 2},
                                    {"Instructions", 977},  {"Subgroups per SIMD", 6},
                                    {"Latency", 25875}};
  EXPECT_THAT(CommonFigures(radv), ElementsAre(977, 240, 3, 6, 25875));
  const vulkan::Statistic nvk[] = {{"Instruction count", 843},
                                   {"Static cycle count", 30948},
                                   {"Max warps/SM", 12},
                                   {"Number of GPRs", 160}};
  EXPECT_THAT(CommonFigures(nvk), ElementsAre(843, 160, std::nullopt, 12, 30948));
}

}  // namespace
}  // namespace coopt::runner
