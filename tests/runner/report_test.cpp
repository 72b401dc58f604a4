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
  vulkan::DeviceInfo device_ = {.name = hostile_, .driver = " @x", .kind = "discrete GPU"};
  SuiteResult suite_ = {&device_, "generic", {}};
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
