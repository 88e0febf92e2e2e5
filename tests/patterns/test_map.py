from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.kernels.code_points import code_points
from models.patterns.batch import sweep
from models.patterns.cells import find_patterns
from models.patterns.letters import Alphabet, count_words, read_words
from models.patterns.online import learn, neighbourhood
from models.patterns.task import BatchOptions, OnlineOptions
from models.patterns.training import train
from models.patterns.trie import build_trie, spell_nodes
from models.training.run import Run
from models.weights import Weights
from tests.patterns.literal import read_literally

WORD_LISTS = st.lists(st.text("abя", min_size=1, max_size=6), min_size=1, max_size=12)


def test_online_follows_the_equations_step_for_step(story):
    words = [word for line in read_words(story[:3]) for word in line]
    alphabet, side = Alphabet.of(Counter(words)), 8
    weights = np.random.default_rng(0).random((side**2, alphabet.bits + side**2), np.float32)
    weights[:, alphabet.bits :] /= 8
    steps = 0.1 * neighbourhood(side, 1.8, 5)
    literal = weights.astype(np.float64)
    for word in words:
        codes = alphabet.codes(code_points(word))
        # Each beginning of the word in turn, so that the weights are compared after every letter.
        for length in range(1, len(word) + 1):
            ours, theirs = weights.copy(), literal.copy()
            error = learn(ours, codes[:length], np.zeros(length, bool), steps, 3.0, 0.7)
            expected = read_literally(*np.hsplit(theirs, [alphabet.bits]), [codes[:length]])
            np.testing.assert_allclose(ours, theirs, atol=1e-5)
            assert error == pytest.approx(np.mean([error for _, error in expected]), rel=1e-4)
        weights, literal = ours, theirs


def test_online_clears_the_context_between_words():
    alphabet, steps = Alphabet.of({"abc": 1}), 0.1 * neighbourhood(3, 1.8, 5)
    weights = np.random.default_rng(0).random((9, alphabet.bits + 9), np.float32)
    literal, points = weights.astype(np.float64), code_points("ab ca b")
    learn(weights, alphabet.codes(points), points == ord(" "), steps, 3.0, 0.7)
    words = [alphabet.codes(code_points(word)) for word in ("ab", "ca", "b")]
    read_literally(*np.hsplit(literal, [alphabet.bits]), words)
    np.testing.assert_allclose(weights, literal, atol=1e-5)


def test_one_visit_to_the_trie_equals_reading_each_word(model):
    som, words = model.map, ["walk", "walking", "wall", "a", "walk", "kindness"]
    codes = [som.alphabet.codes(code_points(word)) for word in words]
    expected = read_literally(*np.hsplit(som.weights.copy(), [som.alphabet.bits]), codes, gamma=0)
    winners, errors = som.read(words)
    assert winners.tolist() == [winner for winner, _ in expected]
    assert errors == pytest.approx([error for _, error in expected])


def test_torch_sweeps_as_numpy_does(model):
    trie, _ = build_trie(["walking", "walked", "kindness"])
    arguments = trie, model.map.alphabet, model.map.weights.astype(np.float32), BatchOptions()
    for ours, theirs in zip(sweep(*arguments, None), sweep(*arguments, "cpu"), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


@given(WORD_LISTS)
def test_the_trie_counts_every_beginning(words):
    trie, reached = build_trie(words)
    beginnings = [word[:end] for word in words for end in range(1, len(word) + 1)]
    assert spell_nodes(trie, reached) == beginnings
    assert dict(zip(beginnings, trie.counts[reached], strict=True)) == Counter(beginnings)


@given(WORD_LISTS, st.randoms())
def test_a_pattern_is_the_longest_ending_of_most_wins(words, random):
    trie, reached = build_trie(words)
    winners = np.array([random.randrange(2) for _ in range(len(trie))])
    wins = np.bincount(winners[reached], minlength=2)
    for cell, pattern in enumerate(find_patterns(trie, winners, wins)):
        won = spell_nodes(trie, reached[winners[reached] == cell])
        endings = Counter(word[start:] for word in won for start in range(len(word)))
        shared = [ending for ending, count in endings.items() if 2 * count > len(won)]
        assert pattern == max(shared, key=len, default="")


def test_batch_beats_online(story):
    batch, online = Run(), Run()
    train(story, BatchOptions(), batch)
    train(story, OnlineOptions(), online)
    assert batch.metrics["quantisation_error"] < online.metrics["quantisation_error"]
    assert batch.metrics["pattern_length"] >= online.metrics["pattern_length"]
    assert batch.metrics["dead_cells"] < 0.02
    assert batch.metrics["duplicates"] < 0.3


@pytest.mark.parametrize("options", [BatchOptions(size=6), OnlineOptions(size=6, passes=2)])
def test_a_resumed_training_gives_the_same_model(story, options):
    saved = []
    run = Run(checkpoint_seconds=0, on_checkpoint=lambda state: saved.append(state.to_bytes()))
    whole = train(story, options, run).save().to_bytes()
    resumed = Run(resumed=Weights.from_bytes(saved[len(saved) // 2]))
    assert train(story, options, resumed).save().to_bytes() == whole


@pytest.mark.parametrize("options", [BatchOptions(epochs=1000), OnlineOptions(passes=100)])
def test_a_deadline_still_leaves_a_model(story, options):
    reports = []
    small = options.model_copy(update={"size": 2})
    model = train(story, small, Run(max_seconds=1e-9, on_progress=lambda *r: reports.append(r)))
    assert len(reports) < 5
    assert "".join(model.segment(["walking"])[0]) == "walking"


@pytest.mark.parametrize("first", ["α", "ա", "क", "一", "𐐨"])
def test_the_alphabet_changes_no_morpheme(story, model, first):
    table = {ord("a") + place: ord(first) + place for place in range(26)}
    rows = [{"text": row["text"].lower().translate(table)} for row in story]
    words = ["walking", "painted", "boats"]
    other = train(rows, BatchOptions(), Run()).segment([word.translate(table) for word in words])
    assert other == [[part.translate(table) for part in parts] for parts in model.segment(words)]


def test_a_script_without_spaces_is_read_in_pieces():
    text = "".join(map(chr, np.random.default_rng(0).integers(0x4E00, 0x5200, 2500)))
    model = train([{"text": text}], BatchOptions(size=5), Run())
    assert "".join(model.segment([text[:100]])[0]) == text[:100]
    assert all(step["cell"] for step in model.trace([text[:100]])[0])


def test_words_are_folded_and_keep_their_apostrophe():
    assert count_words([{"text": "Don’t, 'don't' ЁЖ 12"}, {"text": ""}], 9, Run()) == {
        "don't": 2,
        "еж": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"), [("one two One", "2 distinct words"), ("12 + 7 = ?", "no letters")]
)
def test_too_little_text_is_refused_with_the_count(text, message):
    with pytest.raises(InputError, match=f"{message}.*at least 50"):
        train([{"text": text}], BatchOptions(), Run())
