#include "src/layer/timing/compile_time.hpp"

#include <gtest/gtest.h>

namespace coopt::layer {
namespace {

TEST(CompileTime, OnlyALikeDispatchOnACpuShortensTheFirst) {
  const auto of = [](std::uint32_t groups, std::uint8_t push,
                     VkPhysicalDeviceType device = VK_PHYSICAL_DEVICE_TYPE_CPU) {
    return CompileTime::ArgumentsOf(device, {.groups = {groups, 1, 1}}, {&push, 1});
  };
  CompileTime time;
  EXPECT_EQ(time.Refund(of(1000, 0), 10), 0);
  EXPECT_EQ(time.Refund(of(1, 0), 1), 0);
  EXPECT_EQ(time.Refund(of(1000, 1), 1), 0);
  EXPECT_EQ(time.Refund(of(1000, 0), 7), 3);
  EXPECT_EQ(time.Refund(of(1000, 0), 7), 0);

  CompileTime on_gpu;
  on_gpu.Refund(of(1, 0, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU), 10);
  EXPECT_EQ(on_gpu.Refund(of(1, 0, VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU), 1), 0);
}

}  // namespace
}  // namespace coopt::layer
