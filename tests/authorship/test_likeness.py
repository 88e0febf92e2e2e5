import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.collection import likeness
from models.collection.blocks import Blocks
from models.collection.likeness import Likeness, Weighting, _add_products
from tests.authorship.writers import write

NO_FEATURE = 2**16 - 1


@settings(max_examples=50, deadline=None)
@given(st.lists(st.lists(st.sampled_from([0, 1, 7, 900, NO_FEATURE]), max_size=9), min_size=2))
def test_products_equal_those_of_a_dense_matrix(blocks):
    counts = np.array([[block.count(feature) for feature in (0, 1, 7, 900)] for block in blocks])
    values = counts**0.75
    weighted, is_common = values / (values.var(axis=0) + 0.01), (counts > 0).sum(axis=0) >= 3
    ends = np.cumsum([0, *map(len, blocks)])
    columns = np.array([column for block in blocks for column in block], np.uint16)
    products = np.zeros((2, len(blocks), len(blocks)), np.float32)
    _add_products(columns, ends[:-1], ends[1:], 0.75, 0.01, 3.0, products)
    expected = np.array([(weighted * part) @ values.T for part in (~is_common, is_common)])
    assert products == pytest.approx(expected, rel=1e-3)


def test_sides_are_separated_whichever_comes_first_and_only_at_a_change():
    blocks = Blocks.of(f"{write(100, 0, 2000)} {write(101, 0)}")
    found, third = Likeness(blocks, Weighting()), len(blocks) // 3
    first, second, last = (range(at * third, (at + 1) * third) for at in range(3))
    assert found.separations(second, last) == pytest.approx(found.separations(last, second), 1e-3)
    assert found.separations(second, last)[-1] > found.separations(first, second)[-1] + 0.5


def test_a_long_text_is_read_alike_in_chunks(monkeypatch):
    blocks = Blocks.of(f"{write(100, 0)} {write(101, 0)}")
    whole = Likeness(blocks, Weighting()).gains(0, len(blocks))
    monkeypatch.setattr(likeness, "CHUNK_BLOCKS", 10)
    chunked = Likeness(blocks, Weighting()).gains(0, len(blocks))
    # Only the features that span two chunks are lost.
    assert chunked == pytest.approx(whole, abs=0.05 * whole.max())
