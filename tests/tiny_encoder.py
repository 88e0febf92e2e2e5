"""A BERT small enough to build on the spot, in the layout of a hub repository."""

import string
from pathlib import Path

WORDS = "the and good great happy bad awful sad table house news you will not believe".split()  # noqa: SIM905
DIMENSIONS = 32
_CHARACTERS = string.ascii_lowercase + string.digits + "абвгдежзиклмнопрстуфхцчшщъыьэюя"


def write_tiny_encoder(folder: Path) -> str:
    """Write random weights and a tokenizer, and give the value for `options.source`."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *_CHARACTERS, *".,!?"]
    tokens += [f"##{character}" for character in _CHARACTERS]
    BertTokenizer({token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens),
        hidden_size=DIMENSIONS,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=128,
    )
    BertModel(config).save_pretrained(folder)
    return str(folder)
