import subprocess
import sys
import unicodedata

import numba
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from models.kernels import code_points as points
from models.kernels.bits import popcount
from models.kernels.hash_table import KeyIndex, position

seeded = settings(deadline=None, derandomize=True, max_examples=50)
int64 = st.integers(-(2**63), 2**63 - 1)
keys = st.lists(int64 | st.integers(-3, 3) | st.integers(-9, 9).map(lambda key: key << 58))
count_bits = numba.njit(lambda bits: popcount(bits))

INNER = "from models.kernels import kernel\n@kernel\ndef inner():\n    return {}\n"
OUTER = """
from models.kernels import kernel
from tasks.shared.inner import inner
@kernel
def outer():
    return inner()
"""


def test_a_cached_kernel_follows_a_change_in_another_package(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    for package in ("shared", "own"):
        (tmp_path / "tasks" / package).mkdir(parents=True)
    (tmp_path / "tasks/own/outer.py").write_text(OUTER)
    command = [sys.executable, "-B", "-c", "from tasks.own.outer import outer; print(outer())"]
    for value in (1, 22):
        (tmp_path / "tasks/shared/inner.py").write_text(INNER.format(value))
        assert int(subprocess.check_output(command, cwd=tmp_path)) == value
    assert list(tmp_path.glob("cache/**/outer.*.nbc"))


@seeded
@given(keys, keys)
def test_a_key_index_agrees_with_a_dict(known, others):
    index, expected = KeyIndex(np.array(known, np.int64)), {k: i for i, k in enumerate(known)}
    wanted = known + others
    found = index.find(np.array(wanted, np.int64)).tolist()
    assert found == [expected.get(key, -1) for key in wanted]
    assert found == [position(index.table, key) for key in wanted]


def test_a_key_index_finds_keys_that_collide_in_a_long_list():
    known, others = np.random.default_rng(0).integers(-(2**63), 2**63 - 1, (2, 8000))
    found = KeyIndex(known).find(np.column_stack([known, others]).ravel())
    assert found.tolist() == [place for at in range(8000) for place in (at, -1)]


@seeded
@given(int64)
def test_popcount_counts_signed_and_unsigned_bits(value):
    unsigned = value % 2**64
    assert count_bits(value) == count_bits(np.uint64(unsigned)) == unsigned.bit_count()


@seeded
@given(st.lists(st.text()))
def test_words_come_back_from_their_code_points(words):
    assert points.from_code_points(*points.to_code_points(words)) == words


@seeded
@given(st.text(), st.sets(st.characters()))
def test_tables_agree_with_python(text, letters):
    def read(table):
        return table.take(points.code_points(text), mode="clip").tolist()

    kinds = {"Lu": 1, "Ll": 1, "Nd": 2}
    assert read(points.category_table({"Lu Ll": 1, "Nd": 2}, 7)) == [
        kinds.get(unicodedata.category(each), 7) if each <= "\uffff" else 7 for each in text
    ]
    assert read(points.translation_table({"01": "x"})) == [
        min(ord(each), points.BMP_SIZE) for each in text.replace("0", "x").replace("1", "x")
    ]
    alphabet = "".join(sorted(letters | set(text[::2])))
    assert read(points.alphabet_table(points.code_points(alphabet))) == [*map(alphabet.find, text)]
