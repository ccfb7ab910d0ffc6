"""The settings of each system: the paper's, and a scale that one CPU core can run."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class BartSettings:
    """The paper gives the epochs. The other defaults are those of the `transformers` trainer and of the model."""

    model: str = "facebook/bart-base"
    epochs: int = 3
    batch: int = 8
    rate: float = 5e-5
    top_layers: int | None = None
    """Train only this many layers of the decoder, and let it write only tokens that the notes or labels use."""
    inner_dropout: float = 0.1
    """Of attention and activations."""
    source_tokens: int = 1024
    target_tokens: int = 512
    beams: int = 4


@dataclass(frozen=True, slots=True)
class LogisticSettings:
    """The classifier itself has scikit-learn's defaults, as in the paper."""

    model: str = "en_core_web_sm"


@dataclass(frozen=True, slots=True)
class StackLstmSettings:
    """The paper gives the epochs, rate and dropout, but neither the width nor the batch size."""

    model: str = "google-bert/bert-base-uncased"
    byte_pairs: str = "facebook/bart-base"
    """The model whose tokenizer cuts code into sub-tokens."""
    epochs: int = 30
    batch: int = 1
    rate: float = 5e-4
    dropout: float = 0.25
    width: int = 128


@dataclass(frozen=True, slots=True)
class Profile:
    bart: BartSettings
    logistic: LogisticSettings
    stack_lstm: StackLstmSettings
    bart_by_library: bool = True
    """Whether BART, the slowest system, is also trained without each library."""


PROFILES = {
    "cpu": Profile(
        BartSettings(
            batch=16, rate=3e-4, top_layers=3, inner_dropout=0.0, source_tokens=192, target_tokens=96, beams=1
        ),
        LogisticSettings(),
        StackLstmSettings(batch=16, rate=2e-3, width=64),
        bart_by_library=False,
    ),
    "paper": Profile(BartSettings(), LogisticSettings(), StackLstmSettings()),
}
