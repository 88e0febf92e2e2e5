import statistics
import textwrap
import unicodedata
from xml.etree.ElementTree import fromstring

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from models.errors import TooLargeError
from models.wiener.features import paper_features, text_features
from models.wiener.passage import MAX_WORDS, read_passage
from models.wiener.picture import draw_tree
from tests.wiener import literal
from tests.wiener.literal import SeededVectors, quick

VECTORS = SeededVectors()
PAPER = ("sentence_wiener", "sentence_detour", "word_wiener", "word_mst_wiener")
STORY = (
    "The harbour café reopened on Monday. Cafés along the harbours of the island had closed after "
    "the storm. Dr. Lee said that storms will come again. Ferries wait. The island needs a ferry."
)


def measure(text, language=None):
    return text_features([text], VECTORS, language, trees=True)[0]


def written(sentences):
    return "\n\n".join(" ".join(sentence) for sentence in sentences)


def random_sentences(count, vocabulary, seed=0):
    random = np.random.default_rng(seed)
    lengths = random.integers(1, 8, count)
    return [[f"w{int(vocabulary ** random.random())}" for _ in range(n)] for n in lengths]


def check_word_features(sentences):
    graph, components = literal.word_graph(sentences)
    result = measure(written(sentences), "xx")
    assert (result["words"], result["components"]) == (len(graph), components)
    assert result["sentences"] == len(sentences)
    if len(graph) < 2:
        assert result["word_wiener"] is None
        return
    assert result["wiener_index"] == nx.wiener_index(graph)
    assert result["harary_index"] == approx(literal.harary_index(graph))
    assert result["median_degree"] == statistics.median(degree for _, degree in graph.degree)
    greedy, scale = literal.greedy_tree(graph, max(graph, key=graph.degree)), (len(graph) - 1) ** 2
    words, parents = result["tree"].values()
    edges = [(word, words[parent]) for word, parent in zip(words[1:], parents[1:], strict=True)]
    assert literal.pairs(edges) == literal.pairs(greedy.edges)
    assert result["word_wiener"] == approx(nx.wiener_index(greedy) / scale)
    spanning = literal.first_spanning_tree(graph)
    assert result["word_mst_wiener"] == approx(nx.wiener_index(spanning) / scale)


@quick
@given(
    st.lists(
        st.lists(st.integers(0, 24).map("w{}".format), min_size=1, max_size=5),
        min_size=1,
        max_size=16,
    )
)
def test_word_features_equal_the_literal_ones(sentences):
    check_word_features(sentences)


@pytest.mark.parametrize("seed", range(3))
def test_word_features_of_more_words_than_one_batch_of_sources(seed):
    check_word_features(random_sentences(35, 400, seed))


@pytest.mark.parametrize("count", [2, 3, 9, 45])
def test_sentence_features_equal_the_literal_ones(count):
    sentences = random_sentences(count, 200)
    graph = literal.complete_graph([VECTORS.word_vectors(words).mean(0) for words in sentences])
    root = min(graph, key=lambda vertex: graph.degree(vertex, "weight"))
    wiener = literal.wiener_index(literal.greedy_tree(graph, root))
    result = measure(written(sentences), "xx")
    assert result["sentence_wiener"] == approx(wiener / (count - 1) ** 2, rel=1e-5)
    assert result["sentence_detour"] == approx(wiener / graph.size("weight"), rel=1e-5)


def test_a_much_repeated_text_has_the_tree_of_its_distinct_sentences():
    # Copies of a sentence all tie, and looking into every tie would take this many minutes.
    sentences, copies = [["w1"], ["w2"]], 2500
    apart = np.linalg.norm(np.subtract(*VECTORS.word_vectors(["w1", "w2"])))
    result = measure(written(sentences * copies), "xx")
    assert result["sentence_wiener"] == approx(apart * copies**2 / (2 * copies - 1) ** 2, rel=1e-5)
    assert result["sentence_detour"] == approx(1, rel=1e-5)


def test_stop_words_go_and_forms_of_a_word_are_one_vertex():
    result = measure("The cats chase a mouse. A cat is sleeping. It is so.", "en")
    assert result["tree"]["words"] == ["cats", "chase", "mouse", "sleeping"]
    assert (result["words"], result["tokens"], result["sentences"]) == (4, 12, 3)


def test_how_a_text_was_stored_changes_nothing():
    mangled = unicodedata.normalize("NFD", textwrap.fill(STORY, 40)).replace("\n", "\r\n")
    assert measure("\ufeff" + mangled) == measure(STORY)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("el", "Το λιμάνι άνοιξε ξανά σήμερα. Τα πλοία γύρισαν στο λιμάνι."),
        ("ar", "افتتح الميناء صباح الاثنين. عادت السفن إلى الميناء."),
        ("kk", "Қалада жаңа мектеп ашылды. Мектепке балалар келді."),
    ],
)
def test_other_scripts_are_measured(language, text):
    result = measure(text)
    assert (result["language"], result["sentences"], result["components"]) == (language, 2, 1)
    assert result["words"] >= 5 and result["reason"] is None


@pytest.mark.parametrize(
    "text", ["", "  ", "?!", "It is so.", "Cats. Cat!", "今天天气很好。我们去公园。"]
)
def test_nothing_to_measure_gives_nulls_and_a_reason(text):
    result = measure(text, "en")
    assert [result[name] for name in (*PAPER, "wiener_index", "tree")] == [None] * 6
    assert result["reason"]


def test_the_matrix_for_classifiers_equals_the_results():
    texts = [STORY, "", "Rates rise again", "Rates rise. Rates rise."]
    expected = [[result[name] for name in PAPER] for result in text_features(texts, VECTORS)]
    assert expected[2:] == [[None, None, 1, 1], [0, None, 1, 1]]
    np.testing.assert_array_equal(paper_features(texts, VECTORS), np.array(expected, float))


def test_too_many_distinct_words_are_refused():
    text = " ".join(f"w{number}" for number in range(MAX_WORDS + 1))
    with pytest.raises(TooLargeError, match=r"texts\[1\] has over 100,000 distinct words"):
        text_features([STORY, text], VECTORS, "xx")


def test_a_long_list_of_single_words_is_refused():
    text = written([f"w{number}"] for number in range(59_000))
    limit = 5_000 + len(text) // 40
    with pytest.raises(TooLargeError, match=f"has over {limit:,} sentences"):
        measure(text, "xx")


def test_a_long_chain_of_sentences_is_refused():
    text = written([f"w{6 * line + word}" for word in range(7)] for line in range(4_500))
    with pytest.raises(TooLargeError, match="27,001 distinct words in a chain 4,500 sentences"):
        measure(text, "xx")


@pytest.mark.parametrize(("count", "vocabulary"), [(2, 50), (40, 200), (1500, 9000)])
def test_the_picture_labels_the_hubs_and_stays_readable(count, vocabulary):
    tree = measure(written(random_sentences(count, vocabulary)), "xx")["tree"]
    picture = fromstring(draw_tree(**tree))
    labels = {label.text for label in picture.findall(".//{*}text")}
    assert {tree["words"][0], tree["words"][statistics.mode(tree["parents"][1:])]} <= labels
    dots = picture.findall(".//{*}circle")
    assert len(dots) == len(picture.findall(".//{*}line")) + 1 == min(len(tree["words"]), 700)
    assert all(0 < float(dot.get(axis)) < 900 for dot in dots for axis in ("cx", "cy"))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ. قَرَأَ الوَلَدُ الكِتَابَ فِي المَدْرَسَةِ.", "ar"),
        ("הַיֶּלֶד הָלַךְ אֶל בֵּית הַסֵּפֶר. הַיֶּלֶד קָרָא אֶת הַסֵּפֶר בַּבַּיִת.", "he"),
    ],
)
def test_vowel_points_change_nothing(text, language):
    plain = "".join(letter for letter in text if not unicodedata.combining(letter))
    pointed, bare = (read_passage(spelled, None) for spelled in (text, plain))
    assert (pointed.language, pointed.forms) == (language, bare.forms)


@pytest.mark.parametrize(
    "text", ["港口 周一 重新 开放 。 渡轮 在 港口 外 等待 。", "ท่าเรือ เปิด อีก ครั้ง วัน จันทร์ เรือ รอ อยู่"]
)
def test_an_unspaced_script_is_read_once_it_is_cut_into_words(text):
    assert read_passage(text, None).vertex_count >= 4
    assert read_passage(text.replace(" ", "").replace("。", "。 "), None).unspaced
