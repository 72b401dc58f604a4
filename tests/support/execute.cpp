#include "tests/support/execute.hpp"

#include <stdexcept>

#include "src/vulkan/error.hpp"
#include "src/vulkan/kernel.hpp"
#include "src/vulkan/support.hpp"
#include "tests/support/device.hpp"

namespace coopt::test {
// Never destroyed: the layer's own statics may go first at exit.
vulkan::Instance& ValidatedInstance() {
  static auto* const instance = new vulkan::Instance(/*validate=*/true);
  return *instance;
}

vulkan::Device& Lavapipe() {
  constexpr double kTimeoutSeconds = 300;  // Lavapipe compiles at the first dispatch.
  static auto* const device = new vulkan::Device(
      ValidatedInstance(), ValidatedInstance().Select("lavapipe"), kTimeoutSeconds);
  return *device;
}

void RequireNoValidationMessages() {
  std::string messages;
  for (const std::string& message : ValidatedInstance().TakeMessages()) messages += "\n" + message;
  if (!messages.empty()) throw std::runtime_error("the validation layer objects:" + messages);
}

std::string WhyNotExecutable(std::span<const std::uint32_t> words,
                             const std::map<std::uint32_t, std::uint64_t>& spec) {
  const vulkan::DeviceInfo* device = nullptr;
  try {
    device = &Lavapipe().info();
  } catch (const vulkan::Error& error) {
    return error.what();
  }
  // A broken module is a failure, not a reason to skip.
  try {
    vulkan::RequireSupport(*device, reflect::Reflect(words, spec));
  } catch (const vulkan::Unsupported& error) {
    return error.what();
  }
  return "";
}

reflect::Launch LaunchOf(const Inputs& inputs) {
  reflect::Launch launch = {
      .groups = inputs.groups, .push_constants = ToBytes(inputs.push), .buffers = inputs.buffers};
  for (std::uint32_t i = 0; i < inputs.buffers.size(); ++i) launch.bindings[{0, i}] = i;
  for (const auto& [binding, buffer] : inputs.rebind) launch.bindings[{0, binding}] = buffer;
  for (const auto& [offset, buffer] : inputs.addresses) {
    launch.addresses.push_back({.buffer = buffer, .offset = offset});
  }
  return launch;
}

std::vector<Bytes> Execute(std::span<const std::uint32_t> words, const Inputs& inputs) {
  std::vector<Bytes> outputs;
  try {
    vulkan::Memory memory(Lavapipe(), LaunchOf(inputs));
    vulkan::Kernel kernel(Lavapipe(), words, {.spec = inputs.spec}, memory);
    RequireNoValidationMessages();  // An invalid module could crash the driver.
    outputs = kernel.Run();
  } catch (const vulkan::Error&) {
    RequireNoValidationMessages();  // They tell more than the driver's error does.
    throw;
  }
  RequireNoValidationMessages();
  return outputs;
}

Bytes Pack(const std::string& type, const std::vector<double>& values) {
  const ir::Scalar scalar = ir::ScalarNamed(type).value();
  Bytes bytes(values.size() * SizeOf(scalar));
  for (std::size_t i = 0; i < values.size(); ++i) {
    WriteBits(scalar, Encode(scalar, values[i]), &bytes[i * SizeOf(scalar)]);
  }
  return bytes;
}

}  // namespace coopt::test
