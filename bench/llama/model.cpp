// Writes a llama with random weights, in the shapes and the Q4_K_M types of a real one.
//   coopt-model [--empty] tiny|135m|1b|8b FILE
// With --empty the weights are zeros that take no room on the disk.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>
#include <vector>

#include "src/ir/scalar.hpp"

namespace coopt::model {
namespace {

struct Shape {
  std::uint32_t width, hidden, heads, key_heads, layers, words;
  bool ties_output;
};

const std::map<std::string, Shape> kShapes = {
    {"tiny", {256, 512, 4, 2, 2, 512, false}},
    {"135m", {576, 1536, 9, 3, 30, 49152, true}},      // SmolLM2-135M
    {"1b", {2048, 8192, 32, 8, 16, 128256, true}},     // Llama-3.2-1B
    {"8b", {4096, 14336, 32, 8, 32, 128256, false}}};  // Llama-3-8B

// A block of ggml's is random bits, but for its half-float scales. These keep weights near 0.02.
struct Type {
  std::uint32_t number, elements, bytes;
  std::vector<std::pair<std::uint32_t, double>> scales;  // By their offsets.
};

const Type kF32 = {0, 1, 4};
const Type kQ5 = {6, 32, 22, {{0, 2e-3}}};
const Type kQ8 = {8, 32, 34, {{0, 3e-4}}};
const Type kQ4K = {12, 256, 144, {{0, 1e-4}, {2, 7.5e-4}}};
const Type kQ6K = {14, 256, 210, {{208, 1.5e-5}}};

struct Tensor {
  std::string name;
  const Type* type;
  std::uint64_t columns, rows;

  std::uint64_t blocks() const { return columns * rows / type->elements; }
};

std::vector<Tensor> TensorsOf(const Shape& shape) {
  std::vector<Tensor> tensors;
  // A row that is no multiple of a large block gets a small one.
  const auto add = [&](const std::string& name, bool is_precise, std::uint32_t columns,
                       std::uint32_t rows) {
    const bool fits = columns % kQ4K.elements == 0;
    tensors.push_back(
        {name, is_precise ? (fits ? &kQ6K : &kQ8) : (fits ? &kQ4K : &kQ5), columns, rows});
  };
  const auto add_norm = [&](const std::string& name) {
    tensors.push_back({name, &kF32, shape.width, 1});
  };
  add("token_embd", shape.ties_output, shape.width, shape.words);
  if (!shape.ties_output) add("output", true, shape.width, shape.words);
  add_norm("output_norm");
  const std::uint32_t keys = shape.width / shape.heads * shape.key_heads, eighth = shape.layers / 8;
  for (std::uint32_t i = 0; i < shape.layers; ++i) {
    const std::string layer = "blk." + std::to_string(i) + ".";
    const bool is_precise = i < eighth || i >= 7 * shape.layers / 8 || (i - eighth) % 3 == 2;
    add_norm(layer + "attn_norm");
    add(layer + "attn_q", false, shape.width, shape.width);
    add(layer + "attn_k", false, shape.width, keys);
    add(layer + "attn_v", is_precise, shape.width, keys);
    add(layer + "attn_output", false, shape.width, shape.width);
    add_norm(layer + "ffn_norm");
    add(layer + "ffn_gate", false, shape.width, shape.hidden);
    add(layer + "ffn_up", false, shape.width, shape.hidden);
    add(layer + "ffn_down", is_precise, shape.hidden, shape.width);
  }
  return tensors;
}

// Version 3 of GGUF.
class Writer {
 public:
  explicit Writer(const std::filesystem::path& path) {
    out_.exceptions(std::ios::failbit | std::ios::badbit);
    out_.open(path, std::ios::binary);
  }

  // Returns the size that the file must have.
  std::uint64_t Write(const Shape& shape, bool is_empty) {
    const std::vector<Tensor> tensors = TensorsOf(shape);
    const std::map<std::string, std::string> texts = {{"general.architecture", "llama"},
                                                      {"tokenizer.ggml.model", "llama"}};
    const std::map<std::string, std::uint32_t> counts = {
        {"general.file_type", 15},
        {"llama.context_length", 8192},
        {"llama.embedding_length", shape.width},
        {"llama.feed_forward_length", shape.hidden},
        {"llama.block_count", shape.layers},
        {"llama.attention.head_count", shape.heads},
        {"llama.attention.head_count_kv", shape.key_heads},
        {"llama.vocab_size", shape.words}};
    constexpr std::uint32_t kVersion = 3, kCount = 4, kFloat = 6;
    out_ << "GGUF";
    Put(kVersion, std::uint64_t{tensors.size()}, std::uint64_t{texts.size() + counts.size() + 2});
    for (const auto& [key, text] : texts) Put(key, kText, text);
    for (const auto& [key, count] : counts) Put(key, kCount, count);
    Put(std::string("llama.attention.layer_norm_rms_epsilon"), kFloat, 1e-5F);
    WriteTokens(shape.words);

    std::uint64_t size = 0;
    for (const Tensor& tensor : tensors) {
      Put(tensor.name + ".weight", std::uint32_t{2}, tensor.columns, tensor.rows,
          tensor.type->number, size);
      size = Aligned(size + tensor.blocks() * tensor.type->bytes);
    }
    const std::uint64_t start = Aligned(out_.tellp());
    for (const Tensor& tensor : is_empty ? std::vector<Tensor>() : tensors) WriteWeights(tensor);
    out_.close();
    return start + size;
  }

 private:
  static constexpr std::uint32_t kText = 8;

  static std::uint64_t Aligned(std::uint64_t offset) { return (offset + 31) / 32 * 32; }

  void PutOne(const std::string& text) {
    PutOne(std::uint64_t{text.size()});
    out_ << text;
  }
  void PutOne(auto number) { out_.write(reinterpret_cast<const char*>(&number), sizeof number); }
  void Put(const auto&... values) { (PutOne(values), ...); }

  // Each byte of a prompt is a token.
  void WriteTokens(std::uint32_t count) {
    constexpr std::uint32_t kArray = 9, kSpecial = 3;
    Put(std::string("tokenizer.ggml.tokens"), kArray, kText, std::uint64_t{count});
    for (const std::string special : {"<unk>", "<s>", "</s>"}) Put(special);
    for (std::uint32_t i = 0; i < count - kSpecial; ++i) {
      char name[16];
      std::snprintf(name, sizeof name, "<0x%02X>", i);
      Put(std::string(name));
    }
  }

  void WriteWeights(const Tensor& tensor) {
    const Type& type = *tensor.type;
    std::vector<std::uint64_t> words(tensor.blocks() * type.bytes / sizeof(std::uint64_t) + 1);
    std::ranges::generate(words, std::ref(random_));
    auto* bytes = reinterpret_cast<std::uint8_t*>(words.data());
    const auto set_each = [&](ir::Scalar scalar, std::uint32_t offset, double value) {
      const std::uint64_t bits = Encode(scalar, value);
      for (std::uint64_t block = 0; block < tensor.blocks(); ++block)
        WriteBits(scalar, bits, bytes + block * type.bytes + offset);
    };
    for (const auto& [offset, scale] : type.scales) set_each(ir::Scalar::kF16, offset, scale);
    if (&type == &kF32) set_each(ir::Scalar::kF32, 0, 1);
    out_.seekp(static_cast<std::streamoff>(Aligned(out_.tellp())));
    out_.write(reinterpret_cast<const char*>(bytes),
               static_cast<std::streamsize>(tensor.blocks() * type.bytes));
  }

  std::ofstream out_;
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): each size is one model.
};

}  // namespace
}  // namespace coopt::model

int main(int argc, char** argv) {
  namespace fs = std::filesystem;
  using coopt::model::kShapes;
  std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_empty = std::erase(words, "--empty") != 0;
  if (words.size() != 2 || !kShapes.contains(words[0])) {
    std::fputs("Usage: coopt-model [--empty] tiny|135m|1b|8b FILE\n", stderr);
    return 1;
  }
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(words[1], ignored))) {
    std::fprintf(stderr, "coopt-model: %s exists; remove it or choose another name\n",
                 words[1].c_str());
    return 1;
  }
  try {
    const std::uint64_t size = coopt::model::Writer(words[1]).Write(kShapes.at(words[0]), is_empty);
    fs::resize_file(words[1], size);
    return 0;
  } catch (const std::exception&) {
    std::perror(("coopt-model: cannot write " + words[1]).c_str());
    fs::remove(words[1], ignored);
    return 1;
  }
}
