"""Downloads a Llama-architecture SmolLM2 model and writes it in llama.cpp's format: to-gguf.py MODEL OUT.

conda-forge's llama.cpp has no converter, and the one in its repository needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 - gives NumPy the bfloat16 that the weights are stored in
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

model, out = sys.argv[1:]
files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
folder = [Path(hf_hub_download(model, name)).parent for name in files][0]
config = json.loads((folder / "config.json").read_text("utf-8"))
tokenizer = json.loads((folder / "tokenizer.json").read_text("utf-8"))

writer = gguf.GGUFWriter(out, "llama")
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_block_count(config["num_hidden_layers"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_head_count_kv(config["num_key_value_heads"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
writer.add_rope_freq_base(config["rope_theta"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {token["content"] for token in tokenizer["added_tokens"]}
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre("smollm")
writer.add_token_list(tokens)
writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
for name, tensor in load_file(folder / "model.safetensors").items():
    # llama.cpp rotates neighbouring rows of a head; Transformers rotates its two halves.
    if heads := rotated.get(name.split(".")[-2]):
        tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
    stored = tensor.astype(np.float16 if tensor.ndim == 2 else np.float32)
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
