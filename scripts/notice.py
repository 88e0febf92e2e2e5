"""Write NOTICE, and the licence expression in pyproject.toml, from the starters' cards."""

import re
import sys
from pathlib import Path
from textwrap import fill

from models.starters.catalogue import Card, all_cards

ROOT = Path(__file__).parents[1]
HORNE = "LicenseRef-Horne-Adali"
_CREATIVE_COMMONS = re.compile(r"CC[ -](BY(?:-[A-Z]{2})*)(?:[ -](\d\.\d)(?: ([A-Z]{2})\b)?)?")
_NAMED_TERMS = {
    "MIT": "MIT",
    "Apache": "Apache-2.0",
    "Horne": HORNE,
    "SCOWL": "LicenseRef-SCOWL",
}
# Credits that add nothing to the licence expression.
_UNRESTRICTED = re.compile(
    r"public.domain|CC0|government work|official work|no (licence|terms)|states none|none stated"
    r"|model-(written|labelled)",
    re.IGNORECASE,
)
# By a word of the source's credit.
_MIT_HOLDERS = {
    "Chakraborty": "2016 Abhijnan Chakraborty, Bhargavi Paranjape, Sourya Kakarla, Niloy Ganguly",
    "CLICK-ID": "2021 Muhammad Noor Fakhruzzaman",
    "CrisisLex": "2014 Alexandra Olteanu, Carlos Castillo",
    "SymSpell": "2021 Wolf Garbe",
    "TA1C": "2023 Gabriel Mordecki",
    "VADER": "2016 C.J. Hutto",
}


def terms(credit: str) -> set[str]:
    """Give the SPDX identifiers that a line of credit names."""
    found = {spdx for word, spdx in _NAMED_TERMS.items() if re.search(rf"\b{word}\b", credit)}
    for kind, version, country in _CREATIVE_COMMONS.findall(credit):
        if kind not in ("BY", "BY-SA"):
            sys.exit(f"These terms do not let us ship the weights: {credit}")
        spdx = f"CC-{kind}-{version or '4.0'}"
        found.add(f"LicenseRef-{spdx}-{country}" if country else spdx)
    if not found and not _UNRESTRICTED.search(credit):
        sys.exit(f"This credit names no terms that scripts/notice.py knows: {credit}")
    return found


def expression(cards: list[Card]) -> str:
    named = {spdx for card in cards for credit in card.credit for spdx in terms(credit)}
    return " AND ".join(["Apache-2.0", *sorted(named - {"Apache-2.0"})])


def notice() -> str:
    cards = sorted(all_cards(), key=lambda card: card.reference)
    credits = " ".join(credit for card in cards for credit in card.credit)
    holders = [f"Copyright (c) {each}" for word, each in _MIT_HOLDERS.items() if word in credits]
    texts = {path.stem: path.read_text("utf-8").strip() for path in ROOT.glob("scripts/terms/*")}
    template = Path(__file__).with_name("notice.txt").read_text("utf-8")
    starters = "\n\n".join(map(_section, cards))
    return template.format(starters=starters, mit_holders="\n".join(holders), **texts)


def pyproject() -> str:
    line = f'license = "{expression(all_cards())}"'
    return re.sub(r"(?m)^license = .*", line, (ROOT / "pyproject.toml").read_text("utf-8"))


def _section(card: Card) -> str:
    base = [f"Built on {card.vectors}, whose credits hold here too"] if card.vectors else []
    lines = [
        fill(line, 100, initial_indent="  - ", subsequent_indent="    ", break_on_hyphens=False)
        for line in card.credit + base
    ]
    return "\n".join([f"{card.reference}: {expression([card])}", *lines])


if __name__ == "__main__":
    for name, text in {"NOTICE": notice(), "pyproject.toml": pyproject()}.items():
        (ROOT / name).write_text(text, "utf-8")
