#include <nlohmann/json.hpp>

#include "tests/cli/fixture.hpp"

namespace coopt::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

TEST_F(CliTest, TextStatisticsCountBeforeAndAfter) {
  EXPECT_THAT(Succeed("in.spv --stats").out,
              AllOf(ContainsRegex("matrix variables +2 +0\n"), ContainsRegex("in loops +2 +1\n")));
  EXPECT_THAT(Succeed("in.spv in.spv --stats").out,
              AllOf(HasSubstr("total of 2 modules"), ContainsRegex("matrix variables +4 +0\n")));
}

TEST_F(CliTest, TextRemarksPointAtTheSource) {
  Put("in.spv",
      CompileFile("tests/cases/keep_divergent_element.comp", {.debug_info = DebugInfo::kLines}));
  EXPECT_THAT(Succeed("in.spv --remarks").out,
              AllOf(HasSubstr("missed: OpVariable %"), HasSubstr("[promote."),
                    HasSubstr("keep_divergent_element.comp:9: note: blocked by")));
}

TEST_F(CliTest, RemarksAreGroupedByCauseUnlessAllAreAskedFor) {
  const auto lines_with = [&](const std::string& flag) {
    std::istringstream lines(Succeed("in.spv " + flag).out);
    std::vector<std::string> found;
    for (std::string line; std::getline(lines, line);) {
      if (line.find("[promote.") != std::string::npos) found.push_back(line);
    }
    return found;
  };
  EXPECT_THAT(lines_with("--remarks"), testing::ElementsAre(testing::EndsWith("(2 times)")));
  EXPECT_EQ(lines_with("--remarks=all").size(), 2U);
}

TEST_F(CliTest, StatisticsGiveLoadsPerMultiplyAdd) {
  EXPECT_THAT(Succeed("in.spv --stats").out, ContainsRegex("loads per multiply-add +- +-\n"));
  Put("in.spv", io::ReadFile(SourcePath("bench/cubecl/kernels/attention.spv")));
  EXPECT_THAT(Succeed("in.spv --stats").out, ContainsRegex("loads per multiply-add +1.67 +1.17\n"));
  const json counts = json::parse(Succeed("in.spv --stats=json").out)["modules"][0]["statistics"];
  EXPECT_EQ(counts["before"]["loads_per_multiply_add"], 40.0 / 24);
}

TEST_F(CliTest, JsonHoldsWhatTheLibraryReports) {
  const json report = json::parse(Succeed("in.spv -o out.spv --remarks=json --stats=json").out);
  const Result result = Optimize(input_);
  EXPECT_EQ(report["version"], 1);
  const json& module = report["modules"].at(0);
  EXPECT_EQ(module["output"], "out.spv");
  EXPECT_EQ(module["changed"], true);
  EXPECT_EQ(module["statistics"]["after"]["loop_matrix_loads"], 1);
  EXPECT_EQ(module["statistics"]["rewrites"], json(result.statistics.rewrites));
  ASSERT_EQ(module["remarks"].size(), result.remarks.size());
  EXPECT_EQ(module["remarks"].at(0)["reason"], result.remarks.at(0).reason);
}

TEST_F(CliTest, ReportsStayOutOfAModuleOnStandardOutput) {
  const std::string module = Succeed("in.spv -o -").out;
  for (const std::string output : {"-", "/dev/stdout"}) {
    const Outcome text = Succeed("in.spv --remarks --stats -o " + output);
    EXPECT_EQ(text.out, module);
    EXPECT_THAT(text.err, HasSubstr("matrix loads"));
    const Outcome data = Succeed("in.spv --stats=json --spec 9=1 -o " + output);
    EXPECT_EQ(data.out, module);
    EXPECT_EQ(json::parse(data.err)["modules"][0]["warnings"].size(), 1U);
  }
}

TEST_F(CliTest, TextStaysOutOfJson) {
  const Outcome outcome = Succeed("in.spv --remarks --stats=json");
  EXPECT_FALSE(json::parse(outcome.out)["modules"][0].contains("remarks"));
  EXPECT_THAT(outcome.err, HasSubstr("applied"));
}

TEST_F(CliTest, AReportFileListsFailuresAndReplacesNoModule) {
  Fail("missing.spv in.spv --stats=json --report report.json");
  const json modules = json::parse(Get("report.json"))["modules"];
  EXPECT_THAT(modules[0]["error"].get<std::string>(), HasSubstr("missing.spv"));
  EXPECT_TRUE(modules[1]["error"].is_null());

  for (const char* clash : {"./in.spv", "out.spv -o out.spv", "- -o -"}) {
    EXPECT_THAT(Fail(std::string("in.spv --stats --report ") + clash), HasSubstr("choose another"));
  }
  EXPECT_EQ(Module("in.spv"), input_);
}

TEST_F(CliTest, NamesFromAModuleStayText) {
  std::string text = Disassemble(input_);
  text.replace(text.find("\"a\""), 3, "\"\x1b[2J\xFF\"");
  Put("in.spv", Assemble(text));
  EXPECT_THAT(Succeed("in.spv --remarks=all").out, HasSubstr("\\x1b[2J\\xff"));
  const std::string report = Succeed("in.spv --remarks=json").out;
  EXPECT_TRUE(json::accept(report));
  EXPECT_THAT(report, AllOf(HasSubstr("\\u001b[2J\\ufffd"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace coopt::test
