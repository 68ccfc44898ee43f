#!/bin/sh
# Puts llama.cpp and a small open model into the folder given. Steps that are done already are skipped.
set -eu
dir=$1
mkdir -p "$dir"

if [ ! -x "$dir/env/bin/llama-server" ]; then
  micromamba create -y -q -p "$dir/env" --override-channels -c conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$dir/model.gguf" ]; then
  python3 -m venv "$dir/venv"
  "$dir/venv/bin/pip" install -q gguf huggingface_hub ml_dtypes safetensors
  HF_HUB_CACHE="$dir/hub" "$dir/venv/bin/python" "$(dirname "$0")/to-gguf.py" HuggingFaceTB/SmolLM2-135M-Instruct "$dir/model.f16"
  "$dir/env/bin/llama-quantize" "$dir/model.f16" "$dir/model.part" Q8_0 >/dev/null 2>&1
  mv "$dir/model.part" "$dir/model.gguf"
fi
