"""Emoji and emoticons, each read as an English word, so that any lexicon can judge it.

Model-labelled. Those that picture a thing and no feeling are left out.
"""

_EMOJI = {
    "happy": "😀😃😄😁😊☺🙂😸😺🤗😇😌",
    "laughing": "😂🤣😆😹",
    "playful": "😉😛😜😝🤪",
    "love": "❤♥❣💕💖💗💓💞💘💝💙💚💛💜🧡🤍🩷😍🥰😘😚😙😻🫶",
    "good": "👍👌✅✔🆗",
    "excellent": "👏🙌💯🏆🥇🤩🌟⭐😎",
    "celebrate": "🎉🥳🎊🥂",
    "delicious": "😋",
    "thanks": "🙏",
    "strong": "💪",
    "sad": "😢☹🙁😔😟😥😿🥺😭😕",
    "disappointed": "😞😣😖😩😫🤦",
    "heartbroken": "💔",
    "angry": "😠😡🤬👿😤💢😾🖕",
    "annoyed": "😒🙄😑",
    "afraid": "😨😰😱😧😦🙀",
    "worried": "😬😓",
    "disgusting": "🤢🤮💩",
    "sick": "😷🤒🤕🤧",
    "bad": "👎❌🚫⛔",
    "boring": "🥱😴",
    "danger": "⚠☠☢☣🚨💣",
    "liar": "🤥",
}
_EMOTICONS = {
    "happy": ":) :-) =) :] (: :D :-D =D ^_^ ^^ ))",
    "laughing": "xD XD",
    "playful": ";) ;-) ;D :P :-P :p :-p ;P",
    "love": "<3 :* :-*",
    "sad": ":( :-( =( :[ ;( :'( T_T ((",
    "heartbroken": "</3",
    "angry": ">:( >:-(",
    "annoyed": ":/ :-/ :\\ -_- =/",
}
EMOTICONS = {face: word for word, faces in _EMOTICONS.items() for face in faces.split()}
_GLOSSES = {emoji: word for word, listed in _EMOJI.items() for emoji in listed} | EMOTICONS
# Variation selectors, skin tones, and the joiner that starts a variant such as a gender.
_MODIFIERS = "\ufe0e\ufe0f\u200d♀♂" + "".join(map(chr, range(0x1F3FB, 0x1F400)))


def gloss(symbol: str) -> str | None:
    """Give the word for an emoji or an emoticon, also where it is repeated or drawn out."""
    if symbol[:1].isalpha() and len(symbol) > 3:
        return None
    face = symbol.rstrip(_MODIFIERS)
    stem = face.rstrip(face[-1:])
    return _GLOSSES.get(stem + face[-1:]) or _GLOSSES.get(face[:2] if not stem else face)
