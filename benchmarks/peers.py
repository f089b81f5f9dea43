"""What people use today, as programs from a CSV of pairs to a Parquet file of scores."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

import polars as pl

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def cosine(a: list[str], b: list[str], name: str = MINILM, **options: Any) -> Any:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(name, device="cpu", **options)
    return model.similarity_pairwise(model.encode(a), model.encode(b)).numpy()


def onnx_cosine(a: list[str], b: list[str], file: str) -> Any:
    from huggingface_hub import snapshot_download

    files = ["config.json", "tokenizer*.json", f"onnx/{file}"]
    folder = snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=files)
    return cosine(a, b, folder, backend="onnx", model_kwargs={"file_name": f"onnx/{file}"})


def cross_encoder(a: list[str], b: list[str]) -> Any:
    from sentence_transformers import CrossEncoder

    model = CrossEncoder("cross-encoder/stsb-roberta-base", device="cpu")
    return model.predict(list(zip(a, b, strict=True)))


def modernbert(answers: list[str], sources: list[str]) -> Any:
    """The network of LettuceDetect base, reading each source and answer once.

    Its last layer is untrained, so only its time means anything.
    """
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    name = "answerdotai/ModernBERT-base"
    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForTokenClassification.from_pretrained(name, dtype=torch.float32).eval()
    pairs = zip(sources, answers, strict=True)
    with torch.inference_mode():
        return [float(model(**tokenizer(*p, return_tensors="pt")).logits.max()) for p in pairs]


def our_encoder(a: list[str], b: list[str]) -> Any:
    """The encoder of `fast` and nothing else: the limit for `fast`."""
    import numpy as np

    from pairlens.embedding.encoder import Encoder
    from pairlens.models.folder import find_model
    from pairlens.text.english_lexicon import EnglishLexicon
    from pairlens.text.words import read_words

    model, found = find_model("fast"), []
    for at in range(0, len(a), 1000):
        words = read_words(a[at : at + 1000] + b[at : at + 1000], model.load(EnglishLexicon))
        ours, theirs = np.split(model.load(Encoder).encode(words).sentence, 2)
        found.append((ours * theirs).sum(axis=1))
    return np.concatenate(found)


PEERS: dict[str, Callable[[list[str], list[str]], Any]] = {
    "cosine": cosine,
    # The same network, as files that are exported already.
    "cosine-onnx": lambda a, b: onnx_cosine(a, b, "model.onnx"),
    "cosine-onnx-int8": lambda a, b: onnx_cosine(a, b, "model_quantized.onnx"),
    "cosine-mpnet": lambda a, b: cosine(a, b, "sentence-transformers/all-mpnet-base-v2"),
    "cosine-multilingual": lambda a, b: cosine(a, b, MULTILINGUAL),
    "cross-encoder": cross_encoder,
    "modernbert": modernbert,
    "our-encoder": our_encoder,
}

if __name__ == "__main__":
    peer, pairs, out = sys.argv[1:]
    frame = pl.read_csv(pairs, infer_schema=False)
    scores = PEERS[peer](frame["text_a"].to_list(), frame["text_b"].to_list())
    frame.with_columns(similarity=pl.Series(scores)).write_parquet(out)
