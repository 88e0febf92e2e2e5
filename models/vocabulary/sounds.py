"""A phonetic key like Metaphone's: a word's consonant sounds, which misspellings tend to keep."""

from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.kernels.code_points import BMP_SIZE, code_points, translation_table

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
_SOUNDS = translation_table({_SILENT: "\0"} | {group: group[0] for group in _ALIKE.split()})


def to_sounds(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give, as `to_code_points` does, a number for each letter's sound, or zero for none.

    The words must hold no line break.
    """
    text = _END.join(["", *words, ""])
    for written, heard in _PAIRS:
        text = text.replace(written, heard)
    points = code_points(text)
    sounds = np.where(points < BMP_SIZE, _SOUNDS.take(points, mode="clip"), points)
    # Each word ends with its line break, which so marks its last consonant.
    return sounds, np.flatnonzero(points == ord(_END)) + 1
