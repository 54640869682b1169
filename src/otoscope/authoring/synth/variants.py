"""Scripts made by rule: counterfactual pairs of each hard variant.

The two scripts of a pair have a key number and its reverse, such as 37 and 73, which take about as long to say.
"""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, permutations, product

from otoscope.authoring.synth.phrasebook import phrasebook
from otoscope.authoring.synth.script import Script, ScriptBook, ScriptLine, ScriptQuestion, SmallTalk
from otoscope.core.target import Decoy
from otoscope.models.tts.base import Voice
from otoscope.storage.files import digest_of

_DIGITS = (2, 3, 5, 6, 7, 8, 9)
"""No 4: in one of Piper's voices, "forty-five" sounds like "four to five"."""
_DEPTHS = {"early": 0.1, "middle": 0.5, "late": 0.9}


@dataclass(frozen=True)
class Variant:
    dimension: str
    task: str
    decoys: Mapping[str, str] = field(default_factory=dict)
    """The kinds of the reversed number and of the other thing's, where they are said."""


VARIANTS = {
    "swapped_number": Variant("acoustic_perception", "perceptual_qa"),
    "self_correction": Variant("language_reference", "self_correction", {"reverse": "superseded"}),
    "decoy": Variant("acoustic_perception", "perceptual_qa", {"other": "distractor"}),
    "overlap": Variant("acoustic_perception", "perceptual_qa", {"other": "wrong_speaker"}),
    "mixed_accents": Variant("acoustic_perception", "perceptual_qa", {"other": "wrong_speaker"}),
    "buried": Variant("long_memory", "long_audio_locating", {"other": "distractor"}),
}


def duos(voices: Mapping[str, Voice], variant: str) -> list[tuple[Voice, Voice]]:
    """Who may speak a variant. The others keep to one accent if they can, so that `mixed_accents` is a contrast."""
    every = list(permutations(voices.values(), 2))
    mixed = [(a, b) for a, b in every if a.locale != b.locale and all("-" in (v.locale or "") for v in (a, b))]
    return mixed if variant == "mixed_accents" else [duo for duo in every if duo not in mixed] or every


def template_book(
    voices: Mapping[str, Voice], variants: Sequence[str], *, pairs: int, language: str, seed: int
) -> ScriptBook:
    scripts = [
        script
        for variant in variants
        for pair in islice(_pairs(variant, duos(voices, variant), language, seed), pairs)
        for script in pair
    ]
    return ScriptBook(scripts=tuple(scripts), tags={"labels": "by rule"})


def _pairs(
    variant: str, voice_pairs: Sequence[tuple[Voice, Voice]], language: str, seed: int
) -> Iterator[list[Script]]:
    # A stream for each variant: asking for more pairs or other variants changes no earlier pair.
    chance, book, kind = random.Random(f"{seed} {variant}"), phrasebook(language), VARIANTS[variant]
    subjects = [(scene, thing) for scene in book.scenes for thing in scene.things]
    facts = list(product(subjects, combinations(_DIGITS, 2)))
    chance.shuffle(facts)
    for turn, ((scene, thing), digits) in enumerate(facts):
        form = book.forms[variant][turn % len(book.forms[variant])]
        duo = dict(zip("AB", chance.choice(voice_pairs), strict=True))
        other_thing = chance.choice([each for each in scene.things if each != thing])
        other = _number(chance.sample([digit for digit in _DIGITS if digit not in digits], 2))
        numbers = chance.sample([_number(digits), _number(digits[::-1])], 2)
        depth = list(_DEPTHS)[turn % len(_DEPTHS)]
        tags = {"variant": variant, "dimension": kind.dimension, "task": kind.task}
        tags |= {"depth": depth} if variant == "buried" else {}
        if all(voice.locale for voice in duo.values()):
            tags["accents"] = " + ".join(sorted({str(voice.locale) for voice in duo.values()}))

        scripts = []
        for key, reverse in (numbers, numbers[::-1]):
            words = {
                "question": scene.question.format(thing=thing),
                "other_question": scene.question.format(thing=other_thing),
                "fact": scene.fact.format(thing=thing, number=book.spell(key)),
                "reverse_fact": scene.fact.format(thing=thing, number=book.spell(reverse)),
                "other_fact": scene.fact.format(thing=other_thing, number=book.spell(other)),
                "key": book.spell(key),
                "reverse": book.spell(reverse),
                "other": book.spell(other),
            }
            lines = tuple(ScriptLine(duo[line.voice].name, _sentences(line.text, words), line.overlap) for line in form)
            decoys = [Decoy(str(reverse), kind.decoys.get("reverse", "hallucination"))]
            decoys += [Decoy(str(other), kind.decoys["other"])] if "other" in kind.decoys else []
            telling = [line.text for line, raw in zip(lines, form, strict=True) if re.search("{(fact|key)}", raw.text)]
            question = ScriptQuestion(
                question=words["question"], answer=str(key), decoys=tuple(decoys), evidence=tuple(telling), tags=tags
            )
            scripts.append((lines, question))
        # Named by content, so that another seed's sound never takes the place of this one's.
        pair = f"{variant.replace('_', '-')}-{digest_of([seed, [lines for lines, _ in scripts]])[:8]}"
        buried = SmallTalk(at=_DEPTHS[depth]) if variant == "buried" else None
        yield [
            Script(name=f"{pair}-{side}", pair=pair, lines=lines, questions=(question,), buried=buried)
            for side, (lines, question) in zip("ab", scripts, strict=True)
        ]


def _number(digits: Sequence[int]) -> int:
    return 10 * digits[0] + digits[1]


def _sentences(text: str, words: Mapping[str, str]) -> str:
    return re.sub(r"(^|[.?!] )[a-z]", lambda start: start[0].upper(), text.format_map(words))
