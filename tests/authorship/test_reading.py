import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.authorship.quotations import (
    SHARED_WORDS,
    shared_runs,
    without_any_shared,
    without_shared,
)
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.stylometric.features import learn_features
from models.authorship.stylometric.training import PLAN
from models.authorship.tokens import join, tokenise
from tests.authorship.writers import write

quick = settings(max_examples=60, deadline=None, derandomize=True)


def spelt(tokens):
    return " ".join(map(tokens.spell, range(len(tokens))))


def test_words_numbers_and_marks_are_tokens():
    tokens = tokenise('"Don\'t," said Mr. Pike -- it cost 1,200.50... (or more)!')
    assert spelt(tokens) == "don't , said mr pike — it cost 0 … ( or more ) !"
    assert tokens.words == 9


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('"Yes," he said. "Don\'t."', "‘Yes,’ he said. ‘Don’t.’"),
        ("so--and so", "so — and so"),
        ("so - and so", "so–and so"),
        ("well... no", "well . . . no"),
        ("well… no", "well.... no"),
        ("don't, won't, another", "don´t, won′t, an\u200both\u2060er"),
        ("Mr. Pike", "MR PIKE"),
        ("to-day a well-known exam-\r\nple", "today a well-\nknown exam\xadple"),
        ("a _fine_ caf\xe9", "a ﬁne cafe\u0301"),
        ("— Ещё «раз», — сказал он.", '- Еще "раз", -\n   сказал\xa0он.'),
    ],
)
def test_editions_read_alike(one, other):
    assert spelt(tokenise(one)) == spelt(tokenise(other))
    assert np.array_equal(tokenise(one).keys, tokenise(other).keys)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('"Yes," he said. "Don\'t."', "‘Yes,’ he said.\n\n‘Don’t.’"),
        ('He said, "Yes". ("No")', "He said, « Yes ». (« No »)"),
        ("so--and so,--(no)", "so — and so, — (no)"),
        ("well... no. Mr. Pike", "well . . . no.  Mr Pike"),
        ("well… a Well-Known exam-\nple", "well... a Well-\nKnown example"),
    ],
)
def test_editions_are_typed_alike(one, other):
    assert np.array_equal(tokenise(one).typing, tokenise(other).typing)


@pytest.mark.parametrize(
    "typed",
    ["so i said, no!", "so I said , no!", "so I said,no!", "so I said, NO!", "so I said, no!!"],
)
def test_a_typists_habits_are_kept_apart_from_spelling(typed):
    plain, own = tokenise("so I said, no!"), tokenise(typed)
    assert np.array_equal(plain.keys, own.keys)
    assert np.count_nonzero(plain.typing != own.typing) == 1


@quick
@given(st.integers(20, 120))
def test_line_width_does_not_matter(width):
    text = f"{FERRY_HOUSE} A well-known, ill-kept road--and no other - led to it."
    wrapped = tokenise(textwrap.fill(text, width))
    assert spelt(wrapped) == spelt(tokenise(text))
    assert np.array_equal(wrapped.typing, tokenise(text).typing)


@quick
@given(st.text(st.one_of(st.characters(), st.sampled_from("a1-.' \n,"))))
def test_any_text_has_a_finite_profile(trained, text):
    tokens = tokenise(text)
    assert tokens.starts[-1] == len(tokens.letters)
    assert np.isfinite(trained.only.model.features.profiles([tokens])).all()


def test_length_does_not_shift_a_profile():
    features = learn_features([tokenise(write(author, 0, 5000)) for author in range(3)], PLAN)
    short = features.profiles([tokenise(write(7, work, 260)) for work in range(20)])
    long = features.profiles([tokenise(write(7, work, 5000)) for work in range(3)])
    assert short.mean() == pytest.approx(long.mean(), rel=0.03)


def test_only_the_shared_passage_is_removed():
    first, second = (tokenise(f"{text} {NIGHT_SHIFT}") for text in (FERRY_HOUSE, ORGANIST))
    left = without_shared(first, second)
    assert list(map(spelt, left)) == [spelt(tokenise(text)) for text in (FERRY_HOUSE, ORGANIST)]


@quick
@given(st.lists(st.lists(st.sampled_from("ab"), max_size=40), min_size=1, max_size=20))
def test_shared_runs_are_counted_as_sets_would(texts):
    runs = [
        {tuple(words[at : at + SHARED_WORDS]) for at in range(len(words) - SHARED_WORDS + 1)}
        for words in texts
    ]
    counts = shared_runs([tokenise(" ".join(words)) for words in texts])
    assert np.array_equal(
        np.triu(counts, 1), np.triu([[len(a & b) for b in runs] for a in runs], 1)
    )


def test_what_any_two_texts_share_is_removed_from_both():
    texts = [f"{FERRY_HOUSE} {NIGHT_SHIFT}", ORGANIST, NIGHT_SHIFT]
    left = without_any_shared(list(map(tokenise, texts)))
    assert list(map(spelt, left)) == [spelt(tokenise(t)) for t in (FERRY_HOUSE, ORGANIST, "")]


def test_joined_tokens_equal_the_joined_text():
    parts = [FERRY_HOUSE, "", ORGANIST]
    assert spelt(join(list(map(tokenise, parts)))) == spelt(tokenise(" ".join(parts)))
