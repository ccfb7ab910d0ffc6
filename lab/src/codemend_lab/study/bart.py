"""Section 4.3: BART, fine-tuned to write a note's deprecated and replacing expressions."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer, BartForConditionalGeneration, get_linear_schedule_with_warmup
from transformers.modeling_outputs import BaseModelOutput

from codemend_lab.parsing.examples import Example
from codemend_lab.study.batching import sorted_batches, training_batches
from codemend_lab.study.folds import Fold
from codemend_lab.study.predictions import Prediction
from codemend_lab.study.profiles import BartSettings
from codemend_lab.study.targets import read_target, write_target

_NO_LOSS = -100
_READING_BATCH = 32


class Bart:
    def __init__(self, settings: BartSettings) -> None:
        self.settings = settings
        self.tokenizer = AutoTokenizer.from_pretrained(settings.model)
        self.encodings: dict[str, torch.Tensor] = {}
        """The output of a frozen encoder for each text, which is the same in every fold."""

    def predict(self, fold: Fold) -> list[Prediction]:
        torch.manual_seed(0)
        settings = self.settings
        model = BartForConditionalGeneration.from_pretrained(
            settings.model, attention_dropout=settings.inner_dropout, activation_dropout=settings.inner_dropout
        )
        vocabulary = torch.arange(model.config.vocab_size)
        if settings.top_layers:
            model.requires_grad_(False).bfloat16()
            self._encode(model.model.encoder, [example.text for example in fold.train + fold.test])
            vocabulary = self._used_tokens(fold)
            _narrow(model, vocabulary)
            model.model.decoder.layers[-settings.top_layers :].float().requires_grad_(True)
        self._train(model, vocabulary, fold.train)
        model.eval().bfloat16()
        written: dict[str, str] = {}
        for texts in sorted_batches([example.text for example in fold.test], _READING_BATCH, len):
            written |= zip(texts, self._write(model, vocabulary, texts), strict=True)
        return [Prediction(read_target(written[example.text])) for example in fold.test]

    def _tokens(self, texts: Sequence[str], limit: int) -> Any:
        return self.tokenizer(list(texts), truncation=True, max_length=limit, padding=True, return_tensors="pt")

    def _used_tokens(self, fold: Fold) -> torch.Tensor:
        """List in order the tokens of the training labels, and those that it takes to copy from any note."""
        texts = [example.text for example in fold.train + fold.test]
        # A name is cut into other tokens when no space comes before it.
        words = {word for text in texts for word in re.findall(r"\w+", text)}
        rows = self.tokenizer([*texts, *words, *(write_target(example.pairs) for example in fold.train)]).input_ids
        return torch.tensor(sorted({*self.tokenizer.all_special_ids}.union(*rows)))

    def _encode(self, encoder: Any, texts: Sequence[str]) -> None:
        for batch in sorted_batches([text for text in texts if text not in self.encodings], _READING_BATCH, len):
            tokens = self._tokens(batch, self.settings.source_tokens)
            rows = encoder(**tokens).last_hidden_state
            for text, row, mask in zip(batch, rows, tokens.attention_mask, strict=True):
                self.encodings[text] = row[mask.bool()]

    def _inputs(self, texts: Sequence[str]) -> dict[str, Any]:
        tokens = self._tokens(texts, self.settings.source_tokens)
        if not self.settings.top_layers:
            return dict(tokens)
        encoded = pad_sequence([self.encodings[text] for text in texts], batch_first=True)
        return {"attention_mask": tokens.attention_mask, "encoder_outputs": BaseModelOutput(encoded)}

    def _train(self, model: Any, vocabulary: torch.Tensor, examples: Sequence[Example]) -> None:
        settings = self.settings
        batches = training_batches(examples, settings.batch, _cost, settings.epochs)
        trained = [weight for weight in model.parameters() if weight.requires_grad]
        optimiser = torch.optim.AdamW(trained, settings.rate, weight_decay=0.0, fused=True)
        schedule = get_linear_schedule_with_warmup(optimiser, len(batches) // 20, len(batches))
        model.train()
        for batch in batches:
            targets = self._tokens([write_target(example.pairs) for example in batch], settings.target_tokens)
            labels = torch.searchsorted(vocabulary, targets.input_ids)
            labels[targets.attention_mask == 0] = _NO_LOSS
            with torch.autocast("cpu", torch.bfloat16):
                loss = model(**self._inputs([example.text for example in batch]), labels=labels).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()

    def _write(self, model: Any, vocabulary: torch.Tensor, texts: Sequence[str]) -> list[str]:
        # The model's own settings forbid repeated trigrams, which a list of one class's methods needs.
        rows = model.generate(
            **self._inputs(texts),
            num_beams=self.settings.beams,
            max_length=self.settings.target_tokens + 1,
            no_repeat_ngram_size=0,
            early_stopping=False,
        )
        # Each row opens with the decoder's start token and the sentence's.
        written = self.tokenizer.batch_decode(vocabulary[rows[:, 2:]])
        return [text.partition(self.tokenizer.eos_token)[0] for text in written]


def _cost(example: Example) -> float:
    """Estimate the work of training on an example. A character costs far more to write than to attend to."""
    return len(write_target(example.pairs)) + len(example.text) / 10


def _narrow(model: Any, vocabulary: torch.Tensor) -> None:
    """Renumber the decoder's tokens by their place in `vocabulary`. The special ones come first, and keep theirs."""
    embeddings = torch.nn.Parameter(model.lm_head.weight[vocabulary], requires_grad=False)
    model.lm_head.weight = model.model.decoder.embed_tokens.weight = embeddings
    model.final_logits_bias = model.final_logits_bias[:, vocabulary]
    model.config.vocab_size = len(vocabulary)
