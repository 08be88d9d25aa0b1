"""Run `reader check` and a job against a real llama-server, with a model that is too small to read.

micromamba create -y -p /tmp/llama -c conda-forge llama.cpp
pip install gguf    # and evgrade's extra `transformer`
python -m benchmarks.llama_server /tmp/llama/bin/llama-server /tmp/smollm
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import httpx
import tenacity

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
EXAMPLES = Path(__file__).parents[1] / "examples"


def convert(folder: Path) -> Path:
    """Download the model and write it as GGUF, since conda-forge's llama.cpp has no converter."""
    import gguf
    from huggingface_hub import snapshot_download
    from safetensors.torch import load_file

    if (target := folder / "model.gguf").exists():
        return target
    wanted = ["config.json", "tokenizer*.json", "model.safetensors"]
    snapshot_download(MODEL, local_dir=folder, allow_patterns=wanted)
    config = json.loads((folder / "config.json").read_bytes())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, folder, config)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        array = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp pairs rotary rows differently
            array = array.reshape(count, 2, -1, array.shape[1]).swapaxes(1, 2).reshape(array.shape)
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), array)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target


def _add_tokenizer(writer: Any, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    vocabulary, merges = tokenizer["model"]["vocab"], tokenizer["model"]["merges"]
    special = {each["content"] for each in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([3 if each in special else 1 for each in tokens])  # control, or normal
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    writer.add_chat_template(settings["chat_template"])


@tenacity.retry(wait=tenacity.wait_fixed(0.5), stop=tenacity.stop_after_delay(120), reraise=True)
def _await(url: str) -> None:
    httpx.get(url, trust_env=False).raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", help="the path of llama-server")
    parser.add_argument("folder", type=Path, help="keeps the model")
    parser.add_argument("--answer-tokens", default="400", help="this model often rambles on")
    arguments = parser.parse_args()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    command = [arguments.server, "-m", str(convert(arguments.folder)), "--host", "127.0.0.1"]
    command += ["--port", port, "-c", "4096", "--threads", "1", "--parallel", "1"]
    command += ["-ctk", "f32", "-ctv", "f32", "-fa", "off"]  # that build is slow at float16
    with (
        tempfile.TemporaryDirectory() as home,
        (arguments.folder / "server.log").open("w") as log,
        subprocess.Popen(command, stdout=log, stderr=log) as server,
    ):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("EVGRADE_")} | {
            "EVGRADE_HOME": home,
            "EVGRADE_READER_URL": f"http://127.0.0.1:{port}/v1",
            "EVGRADE_READER_MODEL": MODEL,
            "EVGRADE_READER_CONCURRENCY": "1",
            "EVGRADE_READER_TIMEOUT_SECONDS": "900",
            "EVGRADE_READER_ANSWER_TOKENS": arguments.answer_tokens,
        }

        def evgrade(*words: str) -> None:
            print("$ evgrade", *words, flush=True)
            done = subprocess.run([sys.executable, "-m", "evgrade", *words], env=environment)
            print(f"exit code {done.returncode}\n", flush=True)

        try:
            _await(f"http://127.0.0.1:{port}/health")
            evgrade("reader", "check")
            evgrade("import", str(EXAMPLES / "records.xml"))
            evgrade("grade", "900000101", "--offline", "--reader", "llm")
            evgrade("reader", "compare", "1")
        finally:
            server.terminate()
            evgrade("db", "stop")


if __name__ == "__main__":
    main()
