"""Which listed words make a right word together, so that an unlisted one is not cut there."""

import numpy as np

from models.arrays import Array
from models.kernels.code_points import to_code_points
from models.text import stop_words
from models.vocabulary.word_list import WordList, lookup_keys

# Written together with any word that follows. Model-labelled.
_PREFIXES = {
    "en": "anti bio co cyber de geo hyper inter macro meta micro mis multi nano neo non poly pre "
    "pseudo re semi sub trans un",
    "ru": "авиа авто агро анти аудио био вело видео гидро гипер евро инфо кибер кино крипто макро "
    "мега медиа микро мини мото мульти нано нейро полу псевдо радио сверх спец супер теле термо "
    "ультра фото эко электро энерго гос мед нац обл проф соц тех",
    "es": "anti auto bio ciber co eco electro ex hiper inter macro mega micro mini multi neo pre "
    "pseudo re semi sub super tele ultra video",
    "de": "anti bio cyber elektro mega mikro mini multi öko online super ultra ab aus entgegen "
    "fort heraus herein hinaus hinein hinzu los raus rein rück vorbei weg weiter wieder zurück "
    "zusammen",
}
_MIN_LETTERS = 3


def compound_parts(listed: WordList, language: str | None) -> tuple[Array, Array]:
    """Mark the words that may begin a compound, and those that may end one.

    Each has a last entry for the number -1.
    """

    def numbers(words: list[str]) -> Array:
        return listed.find(*to_code_points(lookup_keys(words)))

    is_word = np.append(listed.lengths >= _MIN_LETTERS, False)
    opens, closes = np.zeros_like(is_word), is_word.copy()
    closes[numbers(list(stop_words(language)))] = False
    if language == "de":
        # Any noun, and the stem of any verb: "Geräusch|unterdrückung", "Wisch|funktion".
        opens[:-1] = [word[0].isupper() for word in listed.words]
        closes |= opens & is_word
        opens[numbers([word[:-2] for word in listed.words if word.endswith("en")])] = True
        opens &= closes
    opens[numbers(_PREFIXES.get(language or "", "").split())] = True
    opens[-1] = False
    return opens, closes
