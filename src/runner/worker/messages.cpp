#include "src/runner/worker/messages.hpp"

#include "src/formats/json_writer.hpp"

namespace coopt::runner {
namespace {

// Paths may hold any bytes, which JSON's strings cannot.
std::vector<std::uint8_t> BytesOf(const std::string& text) { return {text.begin(), text.end()}; }

}  // namespace

std::string FormatRequest(const Request& request) {
  return formats::Dump({{"item", request.item},

                        {"device", request.device},
                        {"recording", BytesOf(request.recording)},
                        {"budget", request.budget},
                        {"timeout", request.timeout},
                        {"left_out", request.left_out},
                        {"kernel", request.kernel},
                        {"findings", request.findings},
                        {"space", request.space},
                        {"seeds", request.seeds}},
                       -1);
}

Request ParseRequest(const std::string& line) {
  const formats::Json json = formats::Json::parse(line);
  const std::vector<std::uint8_t> path = json.at("recording");
  return {json.at("item"),    json.at("device"),   {path.begin(), path.end()}, json.at("budget"),
          json.at("timeout"), json.at("left_out"), json.at("kernel"),          json.at("findings"),
          json.at("space"),   json.at("seeds")};
}

std::string FormatLine(const Message& message) {
  formats::Json json;
  if (const auto* step = std::get_if<Step>(&message))
    json = {{"step", step->text}, {"variant", step->variant}, {"tally", step->tally}};
  if (const auto* so_far = std::get_if<Checkpoint>(&message))
    json = {{"checkpoint", so_far->report}, {"findings", so_far->findings}};
  if (const auto* answer = std::get_if<Answer>(&message)) json["answer"] = answer->report;
  if (const auto* refusal = std::get_if<Refusal>(&message)) json["refusal"] = refusal->message;
  return formats::Dump(json, -1) + "\n";
}

Message ParseLine(const std::string& line) {
  const formats::Json json = formats::Json::parse(line);
  if (json.contains("step")) return Step{json.at("step"), json.at("variant"), json.at("tally")};
  if (json.contains("checkpoint")) return Checkpoint{json.at("checkpoint"), json.at("findings")};
  if (json.contains("answer")) return Answer{json.at("answer")};
  return Refusal{json.at("refusal")};
}

}  // namespace coopt::runner
