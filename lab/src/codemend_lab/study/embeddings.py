"""BERT's embedding of each mention in its context, with the code masked. BERT is not trained, so these are cached."""

import hashlib
import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from codemend.notes.passage import Passage
from codemend.project.writing import write_file
from codemend_lab.study.batching import sorted_batches
from codemend_lab.study.derivations import masked_words

_MASK = "[MASK]"
_BATCH = 16


def mention_embeddings(passages: Sequence[Passage], model: str, cache: Path) -> list[torch.Tensor]:
    """Return a matrix for each passage, with a row for each of its mentions."""
    paths = {passage: cache / f"{_key(passage, model)}.npy" for passage in passages}
    if missing := [passage for passage, path in paths.items() if not path.exists()]:
        tokenizer = AutoTokenizer.from_pretrained(model)
        bert = AutoModel.from_pretrained(model, dtype=torch.bfloat16).requires_grad_(False)
        for batch in sorted_batches(missing, _BATCH, lambda passage: len(passage.tokens)):
            words = [masked_words(passage, _MASK) for passage in batch]
            pieces = tokenizer(words, is_split_into_words=True, truncation=True, padding=True, return_tensors="pt")
            vectors = bert(**pieces).last_hidden_state.half()
            for row, passage in enumerate(batch):
                # A mention past BERT's 512 pieces gets the embedding of the whole note, which stands first.
                spans = (pieces.word_to_tokens(row, mention.token) for mention in passage.mentions)
                saved = io.BytesIO()
                np.save(saved, vectors[row, [span.start if span else 0 for span in spans]].numpy())
                write_file(paths[passage], saved.getvalue())
    return [torch.from_numpy(np.load(paths[passage])).float() for passage in passages]


def _key(passage: Passage, model: str) -> str:
    basis = model, masked_words(passage, _MASK), [mention.token for mention in passage.mentions]
    return hashlib.sha256(repr(basis).encode()).hexdigest()[:16]
