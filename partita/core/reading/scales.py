"""The usual rating scales, whose words have an order that no file states."""

import re
from collections.abc import Sequence

# Steps rise from left to right; a slash separates wordings of one step.
_SCALES = (
    "no < yes",
    "n < y",
    "false/falsch/falso/faux < true/wahr/verdadeiro/verdadero/vrai",
    "unchecked < checked",
    "non < oui",
    "nein < ja",
    "nee < ja",
    "não < sim",
    "no < sí/si/sì",
    "strongly disagree/disagree strongly/completely disagree/totally disagree < disagree < "
    "moderately disagree/mostly disagree < somewhat disagree/disagree somewhat/tend to disagree < "
    "slightly disagree < neutral/undecided/neither/neither agree nor disagree/"
    "neither disagree nor agree < slightly agree < somewhat agree/agree somewhat/tend to agree < "
    "moderately agree/mostly agree < agree < "
    "strongly agree/agree strongly/completely agree/totally agree",
    "never < almost never/hardly ever/very rarely < rarely/seldom < occasionally < sometimes < "
    "about half the time < often/frequently/fairly often < very often/usually/most of the time < "
    "almost always < always",
    "never < yearly < less than monthly < monthly < weekly < daily",
    "not at all < several days < more than half the days < nearly every day",
    "not at all/none < very little < a little/slightly/little < somewhat/some < moderately < "
    "quite a bit < very/a lot/much < very much/a great deal < extremely",
    "very poor/very bad/terrible < poor/bad < fair/average < good < very good < excellent",
    "very low < low < medium/moderate/middle < high < very high",
    "none < mild < moderate < severe < very severe",
    "much worse < worse < somewhat worse < same/the same/about the same < somewhat better < "
    "better < much better",
    *(
        f"extremely {low} < very {low} < {low} < somewhat {low} < slightly {low} < "
        f"neutral/neither {high} nor {low} < slightly {high} < somewhat {high} < {high} < "
        f"very {high} < extremely {high}"
        for low, high in [
            ("dissatisfied", "satisfied"),
            ("unsatisfied", "satisfied"),
            ("unlikely", "likely"),
            ("unimportant", "important"),
            ("difficult", "easy"),
        ]
    ),
    "not at all important/not important < slightly important < somewhat important < "
    "moderately important < important < very important < extremely important",
    "discordo totalmente < discordo < discordo parcialmente < neutro/indiferente/"
    "nem concordo nem discordo/não concordo nem discordo < concordo parcialmente < concordo < "
    "concordo totalmente",
    "nunca < casi nunca/quase nunca < raramente/rara vez < às vezes/a veces < "
    "frequentemente/muitas vezes/a menudo < casi siempre/quase sempre < sempre/siempre",
    "stimme überhaupt nicht zu/stimme gar nicht zu < stimme nicht zu < stimme eher nicht zu < "
    "teils/teils-teils/weder noch/neutral < stimme eher zu < stimme zu < "
    "stimme voll zu/stimme voll und ganz zu",
    "trifft überhaupt nicht zu/trifft gar nicht zu < trifft nicht zu < "
    "trifft eher nicht zu/trifft wenig zu/trifft kaum zu < teils/teils-teils/weder noch/neutral/"
    "trifft teilweise zu < trifft eher zu < trifft zu/trifft ziemlich zu < "
    "trifft voll zu/trifft völlig zu/trifft genau zu/trifft voll und ganz zu",
    "nie < selten < manchmal/gelegentlich < oft/häufig < sehr oft < immer",
    "totalmente en desacuerdo/muy en desacuerdo < en desacuerdo < "
    "neutral/ni de acuerdo ni en desacuerdo < de acuerdo < muy de acuerdo/totalmente de acuerdo",
    "pas du tout d'accord < pas d'accord < plutôt pas d'accord < neutre < plutôt d'accord < "
    "d'accord < tout à fait d'accord",
    "jamais < rarement < parfois < souvent < toujours",
)
_JOINT = re.compile(r" ?[/,-] ?(?=teils)| (?=teils)")
_MOST_STEPS = 30
_STEPS = [
    {word: step for step, words in enumerate(scale.split(" < ")) for word in words.split("/")}
    for scale in _SCALES
]


def scale_order(words: Sequence[str]) -> list[str] | None:
    """Lower-case answers from low to high, if they are all steps of one scale."""
    plain = {word: _JOINT.sub("-", word) for word in words[:_MOST_STEPS]}
    for steps in _STEPS:
        if all(plain.get(word) in steps for word in words):
            return sorted(words, key=lambda word: (steps[plain[word]], word))
    return None
