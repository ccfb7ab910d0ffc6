"""Section 3.6: the transition parser whose moves a neural network scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoTokenizer

from codemend.notes.model import MOVE_IDS
from codemend.notes.transitions import Move
from codemend_lab.parsing.examples import Example
from codemend_lab.study.batching import training_batches
from codemend_lab.study.derivations import derivation, parse
from codemend_lab.study.embeddings import mention_embeddings
from codemend_lab.study.folds import Fold
from codemend_lab.study.network import Entities, Network, Reader, Trace
from codemend_lab.study.predictions import Prediction
from codemend_lab.study.profiles import StackLstmSettings

_PIECES = 16
"""A long name keeps this many sub-tokens from its end, where the member and the brackets are."""
_PADDING, _UNKNOWN = 0, 1


class _Lesson(NamedTuple):
    """The oracle's decisions in one note: their states, the moves that each rules out, and the move made."""

    trace: Trace
    illegal: torch.Tensor
    moves: torch.Tensor


class StackLstm:
    def __init__(self, settings: StackLstmSettings, cache: Path) -> None:
        self.settings, self.cache = settings, cache
        self.tokenizer = AutoTokenizer.from_pretrained(settings.byte_pairs)

    def predict(self, fold: Fold) -> list[Prediction]:
        torch.manual_seed(0)
        examples = fold.train + fold.test
        contexts = mention_embeddings([derivation(each).passage for each in examples], self.settings.model, self.cache)
        pieces = {example: self._pieces(example) for example in examples}
        # A piece from a single note counts as unknown, which teaches the network what to do with new ones.
        counts = Counter(piece for each in fold.train for piece in {piece for row in pieces[each] for piece in row})
        known = sorted(piece for piece, count in counts.items() if count > 1)
        numbers = {piece: number for number, piece in enumerate(known, _UNKNOWN + 1)}
        entities = {
            example: Entities(context, _numbered(pieces[example], numbers))
            for example, context in zip(examples, contexts, strict=True)
        }
        network = Network(contexts[0].shape[1], _UNKNOWN + 1 + len(known), self.settings.width, self.settings.dropout)
        self._train(network, [_lesson(each, entities[each]) for each in fold.train if derivation(each).decisions])
        network.eval()
        with torch.inference_mode():
            return [
                parse(example, Reader(network, entities[example], derivation(example).passage.mentions))
                for example in fold.test
            ]

    def _pieces(self, example: Example) -> list[list[str]]:
        passage = derivation(example).passage
        return [self.tokenizer.tokenize(passage.tokens[mention.token].text)[-_PIECES:] for mention in passage.mentions]

    def _train(self, network: Network, lessons: Sequence[_Lesson]) -> None:
        settings = self.settings
        optimiser = torch.optim.Adam(network.parameters(), settings.rate, fused=True)
        for batch in training_batches(lessons, settings.batch, lambda lesson: len(lesson.moves), settings.epochs):
            traces, illegal, moves = zip(*batch, strict=True)
            scores = network(traces).masked_fill(torch.cat(illegal), -torch.inf)
            # Batches of long notes hold more decisions, and a mean over each batch would make those count for less.
            loss = torch.nn.functional.cross_entropy(scores, torch.cat(moves), reduction="sum") / settings.batch
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            optimiser.step()
            optimiser.zero_grad()


def _numbered(rows: Sequence[list[str]], numbers: Mapping[str, int]) -> torch.Tensor:
    padded = [[numbers.get(piece, _UNKNOWN) for piece in row] + [_PADDING] * (_PIECES - len(row)) for row in rows]
    return torch.tensor(padded, dtype=torch.long).reshape(-1, _PIECES)


def _lesson(example: Example, entities: Entities) -> _Lesson:
    gold = derivation(example)
    return _Lesson(
        Trace.of(entities, gold.passage.mentions, [step.state for step in gold.decisions]),
        torch.tensor([[move not in step.legal for move in Move] for step in gold.decisions]),
        torch.tensor([MOVE_IDS[step.move] for step in gold.decisions]),
    )
