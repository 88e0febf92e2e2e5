"""The words that change how other words count, folded. Model-labelled.

One list serves all languages, since a short text's language cannot be told. So it leaves out
words that mean something else in another of them, such as the Swedish "men".
"""

from enum import IntEnum


class Cue(IntEnum):
    NONE = 0
    NEGATOR = 1
    # Negates the word before it.
    NEGATOR_AFTER = 2
    BOOSTER = 3
    DAMPENER = 4
    # What follows outweighs what came before.
    CONTRAST = 5
    # Its own clause counts for less.
    CONCESSION = 6
    # Its clause is a wish or a condition.
    UNREAL = 7
    # Makes a fault of the next word: "too long".
    EXCESS = 8
    # Looks like a cue or like a word with a state, and is neither.
    IDIOM = 9
    CONJUNCTION = 10
    CLAUSE_END = 11
    SENTENCE_END = 12
    EXCLAMATION = 13
    QUESTION = 14
    # An emoji or an emoticon, which no other word changes.
    SYMBOL = 15


def _listed(text: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in text.split())


NEGATORS = _listed(
    """
    not no never none nothing nobody nowhere neither nor without cannot hardly barely scarcely
    rarely seldom non dont doesnt didnt isnt wasnt arent werent cant couldnt wouldnt shouldnt wont
    havent hasnt aint far_from anything_but less_than lack_of lacks lacking lacking_in devoid_of
    free_of free_from fails_to fail_to failed_to no_longer
    не ни нет нету без никогда нельзя едва_ли вряд_ли отсутствие ничего ничуть нисколько никто
    никакой никакого никаких
    nicht kein keine keinen keinem keiner nie niemals ohne nunca jamás tampoco ni
    inte aldrig ingen inget inga ikke pas jamais sans não
    """
)
NEGATORS_AFTER = _listed("-free değil değildi değilim yok емес жоқ")
_LISTS = {
    Cue.NEGATOR: NEGATORS,
    Cue.NEGATOR_AFTER: NEGATORS_AFTER,
    Cue.BOOSTER: _listed(
        """
        very really so extremely absolutely completely totally utterly highly deeply truly
        incredibly especially particularly remarkably exceptionally thoroughly entirely hugely
        immensely enormously terribly awfully super most such quite seriously downright
        unbelievably insanely ridiculously damn fucking freaking
        очень крайне весьма совсем совершенно абсолютно чрезвычайно невероятно ужасно жутко
        страшно безумно дико действительно так такой такая такое такие самый самая самое самые
        sehr äußerst wirklich muy mycket väldigt très molto muito çok өте
        """
    ),
    Cue.DAMPENER: _listed(
        """
        slightly somewhat fairly rather pretty mildly marginally partly almost moderately less
        occasionally kinda sorta kind_of sort_of a_bit a_little
        немного слегка чуть немножко довольно почти отчасти несколько менее
        etwas ziemlich un_poco ganska un_peu biraz сәл
        """
    ),
    Cue.CONTRAST: _listed(
        "but however nevertheless nonetheless но однако зато тем_не_менее aber jedoch pero "
        "sin_embargo däremot mais ama fakat бірақ"
    ),
    Cue.CONCESSION: _listed(
        "although though despite in_spite_of even_if even_though instead_of rather_than хотя "
        "несмотря хоть obwohl aunque trots malgré"
    ),
    Cue.UNREAL: _listed(
        "if unless would could should might maybe perhaps supposed_to tries_to trying_to wants_to "
        "если бы якобы wenn"
    ),
    Cue.EXCESS: _listed("too overly excessively слишком чересчур излишне demasiado trop alltför"),
    Cue.IDIOM: _listed(
        """
        not_only not_just no_doubt without_doubt without_a_doubt no_wonder no_matter nothing_but
        not_to_mention nothing_short_of nothing_less_than no_less not_without if_not or_not
        why_not as_well can't_help can't_help_but cannot_help_but so_far would_like i'd_like
        out_of_5 out_of_five не_могу_не не_может_не не_мог_не нельзя_не из_5 из_пяти
        не_только не_без не_раз не_менее чуть_не едва_не чуть_ли_не без_сомнения nicht_nur no_solo
        """
    ),
    Cue.CONJUNCTION: _listed("and because while when which who и а потому поэтому когда und"),
}
# English words with a state or a role that are plain ones in another language.
HOMOGRAPHS = {
    "da": _listed("gift hell"),
    "de": _listed("die fast hell war"),
    "fr": _listed("pain"),
    "nl": _listed("die"),
    "pt": _listed("no"),
    "sv": _listed("fast gift"),
}
ROLES = {entry: cue for cue, entries in _LISTS.items() for entry in entries}
