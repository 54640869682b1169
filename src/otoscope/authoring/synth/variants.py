"""Scripts made by rule: counterfactual pairs of each hard variant."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice, permutations
from random import Random

from otoscope.authoring.synth.counterfactuals import Pairs, Source, calculations, names, numbers, routes, tones
from otoscope.authoring.synth.phrasebook import phrasebook
from otoscope.authoring.synth.script import Script, ScriptBook, SmallTalk
from otoscope.models.tts.base import Voice
from otoscope.storage.files import digest_of

_DEPTHS = {"early": 0.1, "middle": 0.5, "late": 0.9}


@dataclass(frozen=True)
class Variant:
    dimension: str
    task: str
    pairs: Callable[[Source], Pairs]

    @property
    def needs_tone(self) -> bool:
        return self.pairs is tones


VARIANTS = {
    "swapped_number": Variant("acoustic_perception", "perceptual_qa", numbers),
    "self_correction": Variant("language_reference", "self_correction", partial(numbers, reverse_kind="superseded")),
    "decoy": Variant("acoustic_perception", "perceptual_qa", partial(numbers, other_kind="distractor")),
    "overlap": Variant("acoustic_perception", "perceptual_qa", partial(numbers, other_kind="wrong_speaker")),
    "mixed_accents": Variant("acoustic_perception", "perceptual_qa", partial(numbers, other_kind="wrong_speaker")),
    "buried": Variant("long_memory", "long_audio_locating", partial(numbers, other_kind="distractor")),
    "corrected_name": Variant("language_reference", "self_correction", names),
    "ordered_steps": Variant("logical_reasoning", "instruction_following", routes),
    "calculation": Variant("logical_reasoning", "instruction_following", calculations),
    "sarcasm": Variant("pragmatic_reasoning", "pragmatics", tones),
    "emotion": Variant("pragmatic_reasoning", "pragmatics", tones),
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
    source, kind = Source(variant, phrasebook(language), voice_pairs, Random(f"{seed} {variant}")), VARIANTS[variant]
    for (duo, sides), depth in zip(kind.pairs(source), cycle(_DEPTHS)):
        tags = {"variant": variant, "dimension": kind.dimension, "task": kind.task}
        tags |= {"depth": depth} if variant == "buried" else {}
        if all(voice.locale for voice in duo):
            tags["accents"] = " + ".join(sorted({str(voice.locale) for voice in duo}))
        cast = dict(zip("AB", duo, strict=True))
        dialogues = [tuple(line._replace(voice=cast[line.voice].name) for line in side.lines) for side in sides]
        # Named by content, so that another seed's sound never takes the place of this one's.
        content = [[[part for part in line if part is not None] for line in lines] for lines in dialogues]
        pair = f"{variant.replace('_', '-')}-{digest_of([seed, content])[:8]}"
        buried = SmallTalk(at=_DEPTHS[depth]) if variant == "buried" else None
        questions = [side.question.model_copy(update={"tags": tags}) for side in sides]
        yield [
            Script(name=f"{pair}-{letter}", pair=pair, lines=lines, questions=(question,), buried=buried)
            for letter, lines, question in zip("ab", dialogues, questions, strict=True)
        ]
