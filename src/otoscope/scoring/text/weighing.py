"""The option that a reply settles on when it discusses several and declares none."""

from collections.abc import Sequence
from dataclasses import dataclass

from otoscope.scoring.text.normalise import cue
from otoscope.scoring.text.options import (
    NO_OPTION,
    OptionMention,
    is_one,
    opens_a_line,
)
from otoscope.scoring.text.passage import NEGATOR, NEGATOR_CUE, Passage, content_words, words
from otoscope.scoring.text.stance import Mention, Stance

_THEREFORE = cue(
    r" ?(?:so|therefore|thus|hence|overall|consequently|in (?:conclusion|summary|short)|as a result"
    r"|this (?:means|leaves)|based on (?:this|these|the above))\b|所以|因此|故|综上|总之|由此可见"
)
_SUBORDINATE = cue(
    r"\b(?:than|because|since|compared (?:to|with)|followed by|ahead of|whereas|while)\b|, (?:as|which)\b|因为|比"
)
_OPERATOR_AFTER = cue(r" ?(?:[+×÷/^=]|[-x] [0-9(])")
_OPERATOR_BEFORE = cue(r"(?:[+×÷/^] ?| [-x] )\Z")
_HEADS_AN_ENTRY = cue(r"[\"')]? ?(?:[:—(]|- |\n|\Z)")
_LABEL_WORDS = content_words("option answer correct right wrong incorrect also both maybe either 选项答案正确对错")
_VERDICT = cue(
    r"\b(?:best|most|closest|better|only option|correct|fits?|match(?:es)?|aligns?|corresponds?|consistent"
    r"|supported|confident|(?:points?|lean(?:s|ing)?) to(?:wards?)?|elimination)\b"
    r"|[最更](?:符合|合适|贴切|可能|准确|接近|恰当)|对应|即"
)
_RESERVATION = cue(
    rf"{NEGATOR}|\?|\b(?:but|however|though|although|also|too|less|least|might|could|may|would|if"
    r"|later)\b|但|虽然|也|如果"
)
_ALTERNATIVE = cue(r"\b(?:or|between|alternatively|(?:could|might|may) (?:also|equally))\b|/|或|还是")
_IN_THE_RUNNING = cue(
    r"\b(?:correct|right|true|valid|possible|plausible|likely|equally|fit|heard|present|candidates)\b|正确|可能"
)
_GIVES = cue(r"(?:\b(?:is|are|was|be|to|gives|makes|equals)|[=是为共]) ?\$?\Z")
_SO = cue(r"(?:, (?:so|therefore|thus|hence)\b|因此|所以|只有)[^\n,.。]*\Z")
_ENDS_A_STATEMENT = cue(r"[ \"')\]】$了吧]*(?:\Z|[\n,;.!。—(]|\b(?:because|since|as)\b)")


@dataclass(frozen=True, slots=True)
class Pick:
    option: int
    final: bool
    """It was given as the answer, so it stands even if the reply was then cut off."""
    sure: bool = True


def weigh(passage: Passage, live: Sequence[OptionMention]) -> Pick | None:
    """The option that a reply ends on or opens with, having discussed several."""
    text, question = passage.text, passage.question
    if not gives_reasons(passage, live):
        return None
    offered = _without_closing_remark(passage, live)
    sentences: dict[tuple[int, int], list[OptionMention]] = {}
    for mention in offered:
        if not _is_operand(text, mention):
            sentences.setdefault(passage.sentence(mention.start), []).append(mention)
    if not sentences or offered[-1].stance is Stance.HEDGED:
        return None
    first, last = next(iter(sentences.values())), list(sentences.values())[-1]
    stressed = [m for each in sentences.values() for m in each if _is_bold(passage, m)]
    # A figure in the middle of the working is often bold too.
    if is_one(stressed) and (stressed[-1] is offered[-1] or first == stressed[:1]):
        return Pick(stressed[0].option, final=False)
    single = [
        (text[start:end], main[0]) for (start, end), each in sentences.items() if is_one(main := _main(text, each))
    ]
    prose = [(sentence, mention) for sentence, mention in single if not _is_listed(text, mention)]
    if not prose:
        return None if _is_listed(text, offered[-1]) else Pick(offered[-1].option, final=False, sure=False)
    (closing, final), (opening, initial) = prose[-1], prose[0]
    if final in last and _THEREFORE.match(closing):
        return Pick(final.option, final=False)
    restating = [mention for sentence, mention in prose if question.restated_in(sentence)]
    answers = [mention for _, mention in prose if is_put_forward(passage, mention)]
    if is_one(restating) and (restating[0] in first or restating[-1] in last):
        # "The meeting was planned for 9. They agree on 10" opens with only half of the question.
        moves_on = answers and answers[-1].start > restating[-1].start and not is_one([answers[-1], restating[0]])
        if not moves_on or question.content <= content_words(passage.sentence_text(restating[-1].start)):
            return Pick(restating[0].option, final=False)
    concluding = [mention for sentence, mention in prose if _THEREFORE.match(sentence)]
    outranked = final in restating[1:] and _ENDS_A_STATEMENT.match(text, final.end)
    opens = [initial] if text.startswith(opening) and initial in restating and not outranked else []
    guess = (concluding[-1:] or opens or restating[-1:] or answers[-1:] or [final])[0]
    return Pick(guess.option, final=False, sure=guess.candidate == final.candidate and _sums_up(passage, final, live))


def _sums_up(passage: Passage, mention: OptionMention, live: Sequence[OptionMention]) -> bool:
    """Whether the last sentence gives a verdict, or comes back to an option, rather than weighing one more."""
    start, end = passage.sentence(mention.start)
    if end < len(passage.text) or _RESERVATION.search(passage.text, start):
        return False
    if _VERDICT.search(passage.text, start):
        return True
    again = any(each.candidate == mention.candidate and each.start < start for each in live)
    # The numbers of a sum come back for many reasons.
    return again and mention.start not in passage.quantities and is_put_forward(passage, mention)


def is_put_forward(passage: Passage, mention: OptionMention) -> bool:
    """An answer ends its clause or has a verdict on it. An option that is being weighed is its sentence's subject."""
    if _is_listed(passage.text, mention):
        return False
    sentence = passage.sentence_text(mention.start)
    verdict = _VERDICT.search(sentence) or _THEREFORE.match(sentence) or passage.question.restated_in(sentence)
    # A number is followed by what it counts.
    result = mention.start in passage.quantities and _GIVES.search(
        passage.text, max(0, mention.start - 12), mention.start
    )
    return bool(verdict or result or _ENDS_A_STATEMENT.match(passage.text, mention.end))


def _without_closing_remark(passage: Passage, live: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """ "A, C and D are too low" is no hedge between them, as "A and C are both possible" and "it is A and C" are."""
    last, sentence = live[-1], passage.sentence_text(live[-1].start)
    offered = _IN_THE_RUNNING.search(sentence) or _ENDS_A_STATEMENT.match(passage.text, last.end)
    if (
        last.stance is not Stance.HEDGED
        or _ALTERNATIVE.search(sentence)
        or (offered and not NEGATOR_CUE.search(sentence))
    ):
        return live
    return live[: max((at + 1 for at, each in enumerate(live) if each.stance is not Stance.HEDGED), default=0)]


def gives_reasons(passage: Passage, named: Sequence[OptionMention]) -> bool:
    """Whether it does more than name options and call them right."""
    if any(mention.option == NO_OPTION for mention in named[-1:]):
        return False
    options = content_words(" ".join(passage.text[mention.start : mention.end] for mention in named))
    return len(content_words(passage.text) - options - _LABEL_WORDS) >= 2


def _main(text: str, sentence: Sequence[OptionMention]) -> Sequence[OptionMention]:
    """Without the options that a sentence only compares with, or gives in its reasons."""
    reason = _SUBORDINATE.search(text, sentence[0].end, sentence[-1].start)
    main = [mention for mention in sentence if not reason or mention.start < reason.start()]
    # What comes before a "so" is working, and so are the texts of "two and two make four, which is option C".
    follows = _SO.search(text, max(0, main[-1].start - 30), main[-1].start)
    return main[-1:] if follows or [mention for mention in main if mention.by_letter] == main[-1:] else main


def _is_operand(text: str, mention: Mention) -> bool:
    return bool(
        _OPERATOR_AFTER.match(text, mention.end)
        or _OPERATOR_BEFORE.search(text, max(0, mention.start - 3), mention.start)
    )


def _is_bold(passage: Passage, mention: OptionMention) -> bool:
    said = passage.text[mention.start : mention.end]
    return any(said in bold and len(words(bold)) <= len(words(said)) + 2 for bold in passage.bold)


def _is_listed(text: str, mention: OptionMention) -> bool:
    """Whether it heads an entry, as in "Gerald Ford: succeeded Nixon"."""
    return opens_a_line(text, mention) and bool(mention.by_letter or _HEADS_AN_ENTRY.match(text, mention.end))
