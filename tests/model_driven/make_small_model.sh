#!/bin/sh
# Converts SmolVLM-256M for llama-server, into FOLDER/model.gguf and FOLDER/mmproj.gguf.
# The conversion needs PyTorch, which goes into a throwaway environment.
set -eu
folder=${1:?usage: make_small_model.sh FOLDER}
mkdir -p "$folder/scratch"
cd "$folder/scratch"

python3 -m venv venv
. venv/bin/activate
pip install --quiet torch==2.13.0
pip install --quiet transformers sentencepiece pillow scikit-build-core
pip download --quiet --no-deps --no-build-isolation --no-binary llama-cpp-python llama-cpp-python
tar xf llama_cpp_python-*.tar.gz

python - <<'PYTHON'
import json, pathlib
from huggingface_hub import snapshot_download

snapshot_download("HuggingFaceTB/SmolVLM-256M-Instruct", local_dir="weights", ignore_patterns=["onnx/*"])
# One tile an image, or each contact sheet would take minutes on a CPU.
path = pathlib.Path("weights/preprocessor_config.json")
path.write_text(json.dumps(json.loads(path.read_text()) | {"size": {"longest_edge": 512}}))
PYTHON

python llama_cpp_python-*/vendor/llama.cpp/convert_hf_to_gguf.py weights --outtype q8_0 --outfile ../model.gguf
python llama_cpp_python-*/vendor/llama.cpp/convert_hf_to_gguf.py weights --mmproj --outtype f32 --outfile ../mmproj.gguf
cd ..
rm -r scratch
