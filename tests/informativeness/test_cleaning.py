import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.informativeness.cleaning import clean, clean_with_offsets, may_need_cleaning
from models.starters.catalogue import load_starter
from tests.informativeness.samples import BAIT, SOBER, answers, labels, topic_rows, train

WRAPPINGS = [
    '<p><a href="https://example.com/you-need-this?a=1&b=2">{}</a>&nbsp;</p>',
    "{} https://t.co/Ab3dE",
    "{} (www.example.org/a)",
    "{} <https://example.org/a/>",
    "{} pic.twitter.com/x1",
    "<title><![CDATA[{}]]></title>",
    "&lt;b&gt;{}&lt;/b&gt;",
    "<style>p {{ color: red }}</style><!-- you -->\n<H1 class=x>{}</H1><script>a<b</script>",
    '<img src="a.png" alt="Wow">{}<br/><a href="https://exam',
    "[{}](https://example.com/a)",
    "**{}**",
]
PIECES = [
    *"<>&;/[]()* \n\"'=é",
    *("<p>", "</p>", "<a href=x>", "</a>", "<![", "<!--", "-->", "<script>", "</script>", "</"),
    *("<![CDATA[", "]]>", "<title>", "&amp;", "&lt;", "&gt;", "&#0;", "&#x1F600;", "&#1114112;"),
    *("&#55296;", "&#1;", "**", "](/a)", "http://a.b", "www.a", "word"),
]


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_markup_and_links_change_neither_the_answer_nor_the_evidence(wrapping):
    text = wrapping.format(html.escape(BAIT))
    assert clean(text, "drop_links") == BAIT
    plain, wrapped = answers(load_starter("informativeness"), [BAIT, text], explain=True)
    assert wrapped["probabilities"] == plain["probabilities"]
    for span, expected in zip(wrapped["evidence"], plain["evidence"], strict=True):
        if span["text"]:
            assert html.unescape(text[span["start"] : span["end"]]) == expected["text"]


@pytest.mark.parametrize(
    "text",
    [
        "AT&T and R&D; Q&notes;",
        "if a<b and c>d then stop",
        "x<y",
        "List<String> fails for <ann@example.com>  <3",
        "2**3 and 4**5, f**k, 24/7 and/or 1.50/kg at Amazon.com",
    ],
)
def test_what_only_resembles_markup_stays(text):
    assert clean(text, "mark_links") == text


def test_blocks_end_lines_and_inline_tags_do_not_split_words():
    assert clean("<h1>A <i>b</i>c</h1>\n<p>D&amp;amp;E</p><p>F", "drop_links") == "A bc\nD&E\nF"


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_every_clean_character_is_traced_to_the_text_as_sent(text):
    cleaned, starts, ends = clean_with_offsets(text, "mark_links")
    assert cleaned == text or may_need_cleaning(text)
    assert len(cleaned) == len(starts) == len(ends)
    assert sorted(starts) == list(starts)
    for character, start, end in zip(cleaned, starts, ends, strict=True):
        assert 0 <= start < end <= len(text)
        assert end - start > 1 or character == text[start] or character.isspace()


def test_a_text_of_markup_alone_has_no_words():
    (result,) = answers(load_starter("informativeness"), ["<p>&nbsp;</p> https://example.com/a"])
    assert result["reason"] == "The text has no words."


def test_a_training_learns_that_there_was_a_link_but_not_its_address():
    rows = topic_rows({"farm": 60})
    for row in rows[::2]:
        row.update(text=row["text"] + " https://a.example/offer", label="linked")
    model, _ = train(rows)
    texts = ["wheat barley cattle", "wheat barley cattle www.b.org", "<a href=/>wheat cattle</a>"]
    assert labels(model, texts) == ["farm", "linked", "linked"]
    one, other = answers(model, ["wheat https://a.example/offer", "wheat http://b.org"])
    assert one == other


@pytest.mark.parametrize("method", ["fused", "wiener"])
def test_a_model_that_never_saw_a_link_ignores_one(method):
    model, _ = train(topic_rows({"farm": 10, "sea": 10}), method)
    plain, wrapped = answers(model, [SOBER, WRAPPINGS[0].format(SOBER)])
    assert plain == wrapped


def test_without_cleaning_the_markup_is_learned():
    rows = topic_rows({"farm": 40})
    for row in rows[::2]:
        row.update(text=f"<b>{row['text']}</b>", label="bold")
    assert labels(train(rows, clean=False)[0], ["<b>wheat</b>", "wheat"]) == ["bold", "farm"]
