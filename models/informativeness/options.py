"""Each method's options."""

from typing import Literal, get_args

from pydantic import Field

from models.task import VectorOptions
from models.vectors.task import DEFAULT_ENCODER, EncoderPrompt, EncoderSource

PaperClassifier = Literal["bayes", "svm", "knn", "tree", "qda", "forest"]
View = Literal["ngrams", "style", "wiener", "vectors"]
VIEWS: tuple[View, ...] = get_args(View)


class LabelOptions(VectorOptions):
    balance: bool = Field(
        default=True,
        description="Treat the labels as equally likely, so that a rare one is found. "
        "If false, probabilities follow the labels' shares in the dataset.",
    )
    clean: bool = Field(
        default=True,
        description="Remove markup, entities and links before training and answering. That there "
        "was a link still counts.",
    )


class FusedOptions(LabelOptions):
    features: list[View] = Field(
        default=[],
        max_length=4,
        description="What the model reads. By default every kind, less the slow ones that held-out "
        "rows show to add nothing.",
    )
    vary: float = Field(
        default=0.1,
        ge=0,
        le=3,
        description="Copies for each row with letter case and closing punctuation changed, so "
        "that the model does not learn one source's house style.",
    )


class WienerOptions(LabelOptions):
    classifier: PaperClassifier = Field(default="bayes", description="One of the paper's six.")
    repeats: int = Field(default=20, ge=1, le=200, description="How many 2:1 splits to test on.")


class FinetuneOptions(FusedOptions):
    retired = ("cpu_bfloat16",)

    source: EncoderSource = DEFAULT_ENCODER
    prompt: EncoderPrompt = None
    epochs: int | None = Field(
        default=None,
        ge=1,
        le=100,
        description="Passes over the rows. If not given, 3, and up to 8 on few rows.",
    )
    learning_rate: float = Field(default=1e-4, gt=0, le=0.1, description="The highest rate.")
    max_tokens: int = Field(default=128, ge=8, le=512, description="How much the encoder reads.")
