"""Serves a small open model on this machine, with llama.cpp from conda-forge and weights from Hugging Face."""

import json
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
CONTEXT = 4096


@contextmanager
def local_server(cache: Path, threads: int = 1) -> Iterator[str]:
    """Yields the server's address. What it needs is fetched into `cache` the first time."""
    cache.mkdir(parents=True, exist_ok=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [_program(cache), "-m", _weights(cache), "--host", "127.0.0.1", "--port", port, "-c", CONTEXT]
    command += ["-t", threads, "--parallel", 1, "--offline", "--no-ui"]
    command += ["-fa", "off", "-ctk", "f32", "-ctv", "f32"]  # twice as quick in a build with no 16-bit arithmetic
    with (cache / "server.log").open("w") as log:
        server = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
    try:
        while not _is_ready(port):
            if server.poll() is not None:
                sys.exit(f"llama-server ended before it was ready. See {cache / 'server.log'}.")
            time.sleep(0.5)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def _is_ready(port: int) -> bool:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True
    except OSError:
        return False


def _program(cache: Path) -> Path:
    program = Path(shutil.which("llama-server") or cache / "llama/bin/llama-server")
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit("Neither llama-server nor micromamba is on PATH. Install one, or pass --base-url.")
        create = ["micromamba", "create", "-y", "-q", "-p", str(cache / "llama"), "-c", "conda-forge"]
        subprocess.run([*create, "llama.cpp=*=cpu*"], check=True)
    return program


def _weights(cache: Path) -> Path:
    from huggingface_hub import snapshot_download

    weights = cache / "model.gguf"
    if not weights.exists():
        folder = snapshot_download(REPOSITORY, allow_patterns=["*.json", "*.safetensors"], local_dir=cache / "model")
        _convert(Path(folder), unfinished := cache / "unfinished.gguf")
        unfinished.rename(weights)
    return weights


def _convert(folder: Path, target: Path) -> None:
    """Writes a Llama-style model with bfloat16 weights as GGUF, in the 32 bits that BLAS reads directly."""
    import gguf
    import numpy as np

    config = json.loads((folder / "config.json").read_text())
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    for add, key in [
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])

    tokeniser = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    numbers, special = tokeniser["model"]["vocab"], {token["content"] for token in tokeniser["added_tokens"]}
    tokens = sorted(numbers, key=numbers.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
        for source, stored in tensors.items():
            name = names.get_name(source, try_suffixes=[".weight"])
            values = gguf.dequantize(stored.mmap_bytes(), gguf.GGMLQuantizationType.BF16).reshape(stored.shape)
            if count := heads.get(name.split(".")[-2]):
                # Hugging Face keeps the halves of each rotary pair apart; llama.cpp wants them side by side.
                halves = np.arange(len(values)).reshape(count, 2, -1)
                values = values[halves.transpose(0, 2, 1).ravel()]
            writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
