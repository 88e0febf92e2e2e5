"""A stemmer for Kazakh, which Snowball lacks: it strips inflections and keeps derivations."""

_VOWELS = "аәеиоөуұүыіэюя"
_VOICELESS = "пфкқтсшщхһцчбвгд"
_NASALS = "мнң"
_LIQUIDS = "рйлуь"
_SIBILANTS = "жз"
_VOICED = _VOWELS + _LIQUIDS + _NASALS + _SIBILANTS
_CONSONANTS = _VOICELESS + _LIQUIDS + _NASALS + _SIBILANTS + "ғ"

# An ending's first sound agrees with the letter before it, which tells it from part of a root.
_ENDINGS = {
    ending: before
    for before, endings in (
        (_VOWELS + "рйь", "лар лер"),
        (_NASALS + _SIBILANTS + "ль", "дар дер"),
        (_VOICELESS + "ь", "тар тер тың тің қа ке ты ті та те тағы тегі тан тен пен қан кен"),
        (_VOWELS + _NASALS, "ның нің нан нен"),
        (_LIQUIDS + _SIBILANTS, "дың дің"),
        (_VOICED, "ға ге ды ді да де дағы дегі дан ден мен ған ген"),
        (_SIBILANTS, "бен"),
        (_VOWELS, "ны ні сы сі мыз міз ңыз ңіз йды йді йтын йтін"),
        ("ыі", "на не нда нде ндағы ндегі"),
        ("ае", "сын сін"),
        (_CONSONANTS, "ы і ын ін ым ім ың ің ыма іме ымыз іміз ыңыз іңіз ып іп атын етін ады еді"),
    )
    for ending in endings.split()
}
_LONGEST = max(map(len, _ENDINGS))
_SHORTEST_STEM = 3
# A root's last consonant is voiced before a vowel: кітап, кітабы.
_DEVOICED = {"б": "п", "г": "к", "ғ": "қ"}


def kazakh_stem(word: str) -> str:
    end = len(word)
    while length := _ending_length(word, end):
        end -= length
    last = word[end - 1 : end]
    return word[: end - 1] + _DEVOICED.get(last, last)


def _ending_length(word: str, end: int) -> int:
    for length in range(min(_LONGEST, end - _SHORTEST_STEM), 0, -1):
        if word[end - length - 1] in _ENDINGS.get(word[end - length : end], ""):
            return length
    return 0
