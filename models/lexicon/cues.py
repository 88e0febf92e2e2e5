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
    # A negator, except of a comparison, which it makes a superlative: "never been happier".
    NEVER = 16
    # Negates what follows, or failing that what came just before: "проблем нет".
    NEGATOR_EITHER = 17
    # Negates the negative word that follows: "fixed the problem".
    RELIEF = 18
    # Negates the positive word that follows: "undermines trust", "I wish it were good".
    LOSS = 19
    # A phrase that begins with a negator, which an earlier one only repeats: "ничего не работает".
    NEGATED_PHRASE = 20


def _listed(text: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in text.split())


_NEVER = _listed(
    """
    never couldn't_be could_not_be couldn't_ask could_not_ask can't_ask couldn't_have
    could_not_have can't_imagine cannot_imagine couldn't_imagine can't_think_of
    никогда nie niemals selten nunca jamás no_puedo_estar
    no_podría_estar no_puede_ser no_podría_ser
    """
)
_EITHER = _listed(
    """
    нет нету никакого никаких никакой не_было не_будет не_возникло не_возникает не_заметил
    не_заметила не_нашел не_нашла не_вижу не_обнаружил не_обнаружила не_обнаружено не_выявлено
    не_назовешь не_доставил не_доставляет не_вызывает не_получил не_получила не_имею
    nicht nichts gar_nicht überhaupt_nicht
    """
)
_BEFORE = _listed(
    """
    not no none nothing nobody nowhere neither nor without cannot hardly barely scarcely
    rarely seldom non dont doesnt didnt isnt wasnt arent werent cant couldnt wouldnt shouldnt wont
    havent hasnt aint far_from anything_but less_than lack_of lacks lacking lacking_in devoid_of
    free_of free_from fails_to fail_to failed_to no_longer unable_to refused_to refuses_to
    don't_think do_not_think didn't_think can't_say cannot_say wouldn't_say wouldn't_call
    не ни без нельзя едва_ли вряд_ли отсутствие ничего ничуть нисколько никто
    kein keine keinen keinem keiner keinerlei ohne kaum weder tampoco ni sin ningún ninguna nadie
    inte aldrig ingen inget inga ikke pas jamais sans não
    """
)
NEGATORS = _BEFORE | _NEVER | _EITHER
NEGATORS_AFTER = _listed("-free değil değildi değilim yok емес жоқ")
_LISTS = {
    Cue.NEGATOR: _BEFORE,
    Cue.NEVER: _NEVER,
    Cue.NEGATOR_EITHER: _EITHER,
    Cue.RELIEF: _listed(
        """
        reduce reduces reduced reducing prevent prevents prevented preventing eliminate eliminates
        eliminated eliminating fixed fixes solved solves resolved resolves cured cures relieve
        relieves relieved eases eased alleviate alleviates alleviated minimizes minimises avoids
        averted overcome overcame overcomes got_rid_of gets_rid_of helps_with helped_with
        put_an_end_to protects_against protects_from fewer
        избавил избавила избавили избавляет избавился избавилась устранил устранили устраняет
        исправил исправили решил решили решает снижает снизил снизили уменьшает снимает снял
        предотвращает предотвратил предотвратили защищает_от спасает_от помогает_от помог_от
        behoben beseitigt verhindert lindert löst hilft_gegen schützt_vor weniger
        evita elimina eliminó alivia alivió solucionó solucionaron resolvió resolvieron previene
        """
    ),
    Cue.LOSS: _listed(
        """
        undermine undermines undermined undermining destroy destroys destroyed destroying ruin
        ruins ruined ruining spoils spoiled spoilt erode erodes eroded eroding weaken weakens
        weakened threaten threatens threatened jeopardize jeopardizes betrays betrayed violates
        violated deprive deprives deprived denies denied lose loses lost losing loss_of
        is_little has_little have_little with_little offers_little very_little too_little too_few
        very_few few_people wish_it wish_they wish_the wish_there wish_this would_have_been
        could_have_been might_have_been should_have_been was_hoping had_hoped expected_a
        подрывает подрывают подорвал подорвали уничтожает уничтожил уничтожили разрушает разрушил
        испортил испортила испортили портит лишает лишил лишили потерял потеряла потеряли теряет
        угрожает хотелось_бы не_хватает мало
        zerstört untergräbt gefährdet ruiniert wenig destruye socava arruina arruinó amenaza poco
        poca
        """
    ),
    Cue.NEGATOR_AFTER: NEGATORS_AFTER,
    Cue.BOOSTER: _listed(
        """
        very really so extremely absolutely completely totally utterly highly deeply truly
        incredibly especially particularly remarkably exceptionally thoroughly entirely hugely
        immensely enormously terribly awfully super most such quite seriously downright
        unbelievably insanely ridiculously damn fucking freaking
        очень крайне весьма совсем совершенно абсолютно чрезвычайно невероятно ужасно жутко
        страшно безумно дико действительно так такой такая такое такие самый самая самое самые
        sehr äußerst wirklich extrem völlig absolut ganz muy tan realmente totalmente súper mycket
        väldigt très molto muito çok өте аса тым
        """
    ),
    Cue.DAMPENER: _listed(
        """
        slightly somewhat fairly rather pretty mildly marginally partly almost moderately less
        occasionally kinda sorta kind_of sort_of a_bit a_little
        немного слегка чуть немножко довольно почти отчасти несколько менее
        etwas ziemlich ein_wenig un_poco ganska un_peu biraz сәл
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
    Cue.EXCESS: _listed(
        "too overly excessively слишком чересчур излишне viel_zu allzu demasiado trop alltför"
    ),
    Cue.IDIOM: _listed(
        """
        not_only not_just no_doubt without_doubt without_a_doubt no_wonder no_matter nothing_but
        not_to_mention nothing_short_of nothing_less_than no_less not_without if_not or_not
        why_not as_well can't_help can't_help_but cannot_help_but so_far would_like i'd_like
        out_of_5 out_of_five не_могу_не не_может_не не_мог_не нельзя_не из_5 из_пяти
        can't_believe cannot_believe can't_say_enough isn't_it aren't_they
        can't_stop cannot_stop couldn't_stop never_fails_to never_ceases_to pretty_much never_mind
        poco_a_poco hace_poco por_poco мало_того мало_ли sin_duda sin_dudarlo no_sólo ohne_zweifel
        не_только не_без не_раз не_менее чуть_не едва_не чуть_ли_не без_сомнения nicht_nur no_solo
        """
    ),
    Cue.CONJUNCTION: _listed(
        "and because while when until how why which who и а потому поэтому когда und weil porque "
        "cuando және"
    ),
}
# These compare, as do English words in -ier.
COMPARING = _listed(
    """
    so such more better worse finer nicer greater sweeter prouder safer cleaner faster smoother
    simpler cheaper kinder stronger clearer brighter smarter sadder slower ruder weaker poorer
    duller dumber так такой такая такое такие такого таким такую таких столь настолько лучше хуже
    вкуснее счастливее красивее удобнее besser schlechter schlimmer glücklicher zufriedener tan
    más mejor peor
    """
)
# Words with a state or a role that are plain ones in a language. A capital must be matched.
HOMOGRAPHS = {
    "da": _listed("gift hell sin"),
    "de": _listed("die fast hell war Bad Kind Lied handy lag gross fallen mal"),
    "en": _listed("toll prima tan mal bon mies sin gut"),
    "es": _listed("favor superior inferior"),
    "fr": _listed("pain"),
    "nl": _listed("die"),
    "no": _listed("sin"),
    "pt": _listed("no"),
    "sv": _listed("fast gift sin"),
}
ROLES = {entry: cue for cue, entries in _LISTS.items() for entry in entries}
