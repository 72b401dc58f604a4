"""Writes a tiny llama with random weights: tiny_model.py FILE."""

import sys

import numpy as np  # type: ignore[import-not-found]
from gguf import GGUFWriter  # type: ignore[import-not-found]

WIDTH, HIDDEN, HEADS, LAYERS, WORDS = 64, 128, 2, 2, 64


def main() -> None:
    random = np.random.default_rng(1)
    model = GGUFWriter(sys.argv[1], "llama")
    model.add_context_length(256)
    model.add_embedding_length(WIDTH)
    model.add_feed_forward_length(HIDDEN)
    model.add_block_count(LAYERS)
    model.add_head_count(HEADS)
    model.add_layer_norm_rms_eps(1e-5)
    model.add_vocab_size(WORDS)
    model.add_tokenizer_model("no_vocab")

    matrices = {"token_embd": (WORDS, WIDTH), "output": (WORDS, WIDTH)}
    norms = ["output_norm"]
    for layer in (f"blk.{number}" for number in range(LAYERS)):
        matrices |= {f"{layer}.attn_{part}": (WIDTH, WIDTH) for part in ("q", "k", "v", "output")}
        matrices |= {f"{layer}.ffn_{part}": (HIDDEN, WIDTH) for part in ("gate", "up")}
        matrices[f"{layer}.ffn_down"] = (WIDTH, HIDDEN)
        norms += [f"{layer}.attn_norm", f"{layer}.ffn_norm"]
    for name, shape in matrices.items():
        model.add_tensor(f"{name}.weight", random.normal(0, 0.1, shape).astype(np.float16))
    for name in norms:
        model.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))

    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


if __name__ == "__main__":
    main()
