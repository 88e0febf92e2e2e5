import pytest

from tests.documents.samples import PARAGRAPHS, TEXT, as_pdf, printed, typeset


def lines(*texts, left=50):
    return "".join(printed(text, 100 + 12 * n, left) for n, text in enumerate(texts))


def test_paragraphs_may_be_marked_by_gaps(extract):
    assert extract("a.pdf", as_pdf(typeset(PARAGRAPHS, indent=0, gap=8))).text == TEXT


def test_a_page_may_be_turned(extract):
    pages = [f"0 0.66 -0.66 0 398 0 cm {page}" for page in typeset(PARAGRAPHS)]
    assert extract("a.pdf", as_pdf(pages)).text == TEXT


@pytest.mark.parametrize(
    ("first", "second", "word"),
    [
        ("extra-", "ordinary", "extraordinary"),
        ("well-", "known", "well-known"),
        ("some-", "thing", "something"),
        ("harbour-", "master", "harbour-master"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("1914-", "18", "1914-18"),
        ("wait—", "no", "wait—no"),
    ],
)
def test_only_the_authors_hyphens_stay(extract, first, second, word):
    rest = "some well-known thing or something, said the harbour master"
    page = lines(f"{rest} {first}", f"{second} {rest}")
    assert extract("a.pdf", as_pdf([page])).text == f"{rest} {word} {rest}"


def test_a_word_is_joined_across_a_page_and_its_notes(extract):
    first = lines("The ferry left the quay before the morn-") + printed("1 A note.", 540, size=7)
    stamp = "q 0.7 0.7 -0.7 0.7 0 0 cm " + printed("DRAFT", 390, 200, 30) + "Q "
    pages = [first + printed("1", 580), stamp + lines("ing came.") + printed("Page 2 of 2", 580)]
    text = extract("a.pdf", as_pdf(pages)).text
    assert text == "The ferry left the quay before the morning came."


def test_columns_are_read_one_after_the_other(extract):
    left, right = ["The ferry left the quay and", "went out past the old light"], ["and sank."]
    page = lines(*left) + lines(*right, left=220)
    assert extract("a.pdf", as_pdf([page])).text == " ".join(left + right)


def test_headings_and_sentences_that_repeat_are_no_running_heads(extract):
    refrain = "And the ferry went out again, as it did every day."
    pages = [printed(f"Chapter {n}", 40, size=16) + printed(refrain, 70) for n in (1, 2, 3)]
    expected = "\n\n".join(f"Chapter {n}\n\n{refrain}" for n in (1, 2, 3))
    assert extract("a.pdf", as_pdf(pages)).text == expected


def test_a_head_may_stand_close_and_a_number_high(extract):
    texts = [f"and the {thing} went out past the old light" for thing in ("ferry", "tug", "barge")]
    pages = [printed("My Book", 87) + lines(t) + printed(str(n), 400) for n, t in enumerate(texts)]
    assert extract("a.pdf", as_pdf(pages)).text == " ".join(texts)


def test_a_few_words_are_neither_a_head_nor_a_scan(extract):
    pages = [printed(f"Ticket {n}", 50) + "50 0 0 50 0 0 cm /P Do" for n in (1, 2)]
    assert extract("a.pdf", as_pdf(pages)).text.split() == ["Ticket", "1", "Ticket", "2"]
