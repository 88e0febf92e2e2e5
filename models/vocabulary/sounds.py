"""The consonants of a word as they sound, which spelling by ear tends to keep."""

from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.words.letters import to_code_points

# Written as the edits are, with `_` for the edge of the word, and applied in this order.
_RESPELLINGS = (
    "ph>f nough>nf laugh>lf _rough>_rf tough>tf cough>kf gh> _kn>_n gn>n _ps>_s _pn>_n dg>g tch>ch "
    "tio>s tia>s tie>s ture>sr ould>d alk>k alf>f mb_>m_ mn_>m_ stl>sl sten>sn bt>t "
    "тьс>ц тс>ц дс>ц дц>ц тч>ч дч>ч сч>щ стн>сн здн>зн стл>сл лнц>нц рдц>рц вств>ств "
    "ого_>в_ его_>в_"
)
_SILENT = "aeiouyhw'’- àáâäèéêëíîïóôöúûüаеёиоуыэюяйьъәіөұү"
_ALIKE = "cksqxzß bp fv dt gj mnñ бп вф гкхғқ дт жшщч зсц нң"
_END = "\n"

_PAIRS = [rule.replace("_", _END).split(">") for rule in _RESPELLINGS.split()]
_SOUNDS = np.arange(0x2020, dtype=np.int32)
_SOUNDS[to_code_points([_SILENT])[0]] = 0
for _group in _ALIKE.split():
    _SOUNDS[to_code_points([_group])[0]] = ord(_group[0])


def to_sounds(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give, as `to_code_points` does, a number for each letter's sound, or zero for none.

    The words must hold no line break.
    """
    text = _END.join(["", *words, ""])
    for written, heard in _PAIRS:
        text = text.replace(written, heard)
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    sounds = np.where(points < len(_SOUNDS), _SOUNDS.take(points, mode="clip"), points)
    # Each word ends with its line break, which so marks its last consonant.
    return sounds, np.flatnonzero(points == ord(_END)) + 1
