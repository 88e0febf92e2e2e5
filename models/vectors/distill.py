"""`distill` and `encoder`: a pretrained sentence encoder as a static table, or whole."""

from collections.abc import Sequence

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.errors import TrainingError
from models.task import Rows
from models.training.run import Run
from models.vectors.encoder import Encoder, for_serving
from models.vectors.hub import fetch_encoder
from models.vectors.table import Table, build_table, table_key
from models.vectors.task import DistillOptions, EncoderOptions

_CHUNK = 1024


def keep_encoder(rows: Rows, options: EncoderOptions, run: Run) -> Encoder:
    fetched = fetch_encoder(options.source, options.prompt, run.metrics)
    run.metrics |= {
        "dimensions": fetched.dimensions,
        "parameters": fetched.network.module.num_parameters(),
        "max_tokens": fetched.max_tokens,
    }
    return for_serving(fetched, run.metrics)


def distill(rows: Rows, options: DistillOptions, run: Run) -> Table:
    encoder = fetch_encoder(options.source, options.prompt, run.metrics)
    encoder.network.module.to(run.device)
    keys = _vocabulary(encoder)[: options.max_words]
    if len(keys) < 2:
        raise TrainingError(f'The tokenizer of "{options.source}" has under two words to distil.')
    encoded = encode_words(encoder, keys, run)
    vectors, kept = compress(encoded, options.dimensions)
    run.metrics |= {"words": len(vectors), "dimensions": vectors.shape[1], "variance_kept": kept}
    return build_table(keys[: len(vectors)], vectors, int8=True)


def encode_words(encoder: Encoder, words: Sequence[str], run: Run) -> FloatArray:
    """Run each word through the whole encoder; at the deadline, give those done so far."""
    chunks = []
    for start in range(0, len(words), _CHUNK):
        chunks.append(encoder.word_vectors(words[start : start + _CHUNK]).astype(np.float16))
        run.report(0.95 * min(1, (start + _CHUNK) / len(words)))
        if run.expired:
            break
    return np.concatenate(chunks)


def compress(encoded: FloatArray, dimensions: int) -> tuple[FloatArray, float]:
    """Give unit vectors on the principal axes, and the share of the variance that those keep."""
    centred = encoded.astype(np.float32)
    centred -= centred.mean(axis=0)
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    kept = variances[-dimensions:].sum() / max(variances.sum(), 1e-30)
    return unit_rows(centred @ axes[:, ::-1][:, :dimensions].astype(np.float32)), float(kept)


def _vocabulary(encoder: Encoder) -> list[str]:
    """List the tokens as words. Tokenizers number them roughly from the commonest."""
    tokenizer = encoder.tokenizer
    spelled = tokenizer.decode_batch([[token] for token in range(tokenizer.get_vocab_size())])
    keys = (table_key(text.removeprefix("##")) for text in spelled)
    return list(dict.fromkeys(key for key in keys if key[:1].isalnum() and "\ufffd" not in key))
