"""A reply made ready for reading: its tokens, its sentences, and where it says "the answer is"."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

from otoscope.core.language import HAN
from otoscope.scoring.text.normalise import HAN_CHARACTER, cue, fold, word_key
from otoscope.scoring.text.quantities import Quantity
from otoscope.scoring.text.tokens import Token, tokenise
from otoscope.scoring.text.values import Value, find_values

NEGATOR = (
    r"\b(?:not|never|neither|nor|no)\b"
    r"|(?<!差)不(?![过错仅但少久管到论]|同(?!意))|没(?![错问])有?|并非|而非|绝非|[并毫绝全]无|并未|未(?![来必])"
)
CLAUSE_END = cue(r"[ \"')\]】$]*(?:\Z|[\n,;.!?。—]|\(|- |\b(?:because|since|as)\b|因为)")

_BRIEF = 30
NEGATOR_CUE = cue(NEGATOR)
_WORD = re.compile(rf"[{HAN}]|[^\W{HAN}]+(?:'[^\W{HAN}]+)?")
_SENTENCE_END = cue(
    r"[\n!?。]|(?<!\bmr)(?<!\bms)(?<!\bdr)(?<!\bmrs)(?<![ap]\.m)\.\"?(?= |\Z)|\.(?= (?-i:[A-Z]))(?<=\.m\.)"
)
FUNCTION_WORDS = frozenset(
    _WORD.findall(
        "a an the it its this that there they them their he him his she her we you i my me is are was were be "
        "been being am do does did has have had will would shall should can could may might must of in on at to "
        "for from by with about as and or so what which who whom whose when where why how many much yes no not "
        "的了呢吗吧啊是在有他她它们我你这那个什么谁哪几多少也都就很还否不没"
    )
)
_MARKER = cue(
    r"(?P<label>(?:(?:^|(?<=[\n.!?。,;]))[ (\[]{0,3}|\b(?:final|correct|best|my|the) )"
    r"(?:answer|choice|conclusion)(?: ?[:=] ?|\n)|\b(?:correct|right|best|final) option(?: letter)? ?[:=] ?|"
    r"(?:答案|结论|^答|回答)[】\]]?(?: ?: ?|\n)|【答案】)"
    r"|(?<!wrong )(?<!incorrect )(?<!tempting )(?<!possible )"
    r"\b(?:answer|(?:correct|right|best|final|my|likely|closest|appropriate)"
    r" (?:option(?: letter)?|choice|letter|guess|match))"
    r"(?: (?:to|for) (?:the|this|your) question| here)? (?:is|would be(?![^\n.]{1,40} if )|should be|must be)\b:?"
    r"|\bI(?:'d|'ll| would| will)? (?:choose|pick|select|go with|go for|switch to)\b:?|\bI am going with\b"
    r"|\b(?:chang|revis)(?:e|ing) my answer to\b"
    r"|(?<!错误)(?<!错误的)(?:答案|正确的?选项|正确的)(?:应该|应当|应|就)?[是为](?!什么):?"
    r"|(?:^|(?<=[\n,。 我应该故以此改题]))选(?:择|(?![项手举]))"
)
_SUPPOSING = cue(
    r"(?:\b(?:if|whether|suppose|assuming|why|(?:might|may|could|would) (?:think|assume|guess|say)|tempting"
    r"|was (?:going|about|tempted) to)\b"
    r"|如果|假如|若|误以为)[^\n,.。]*\Z"
)
_CONDITION = cue(r"(?:(?:^|[\n.!?:]) ?(?:had|were|without)|\bif|\botherwise)\b[^\n.!?]*\Z")
_REASONING = cue(
    r"\b(?:let me|let's|let us|(?:i|we) (?:need|have|want) to|to (?:determine|answer|find|figure)|step|hmm+"
    r"|first,|okay,|the (?:user|question) (?:asks|is asking|wants)|options?:)"
    r"|首先|让我|我们来|我需要|我们需要|分析|用户"
)
_SECOND_THOUGHTS = cue(
    r"\b(?:but|however|wait|(?<=, )then|and then|or|although|at first|initially|could|might|maybe|perhaps|if|whether)\b"
    r"|但|不过|然而|后来|然后|等等|或|可能|也许|如果"
)


_ASKS_FOR_A_NAME = cue(
    r"\b(?:(?:sur|nick|user)?name[sd]?|(?:is|was) (?:he |she |the (?:[a-z]+ ){1,2})called|spell(?:ed|t)?)\b"
    r"|名字|姓名|姓什么|贵姓|叫什么"
)
_ASKS_FOR_THE_FALSE = cue(r"\b(?:except|incorrect|(?:which|what)\b[a-z ]* (?:is|are) (?:false|wrong))\b|错误的[是一]")
_ASKS_WHO = cue(r"\bwho(?:m|se)?\b|谁|哪位")
_ASKS_FOR_SEVERAL = cue(
    r"\b(?:(?:what|which|who)(?: [a-z]+)?(?: (?:are|were)\b(?! (?:they|you|we|these|the [a-z]+ [a-z]+ing)))"
    r"|(?:what|which) (?:[a-z]+ )?(?!is\b|was\b|does\b|has\b|this\b|his\b)[a-z]+[^\Wsu]s "
    r"(?!(?:the|an?|in|at|on|here)\b)"
    r"|list|name (?:all|some|any|two|three|the [a-z]+s\b))|\(s\)|哪些|哪[几两三]"
)


def words(text: str) -> list[str]:
    """The stem of each word, and each Chinese character."""
    return [_stem(word_key(word)) for word in _WORD.findall(text)]


def content_words(text: str) -> set[str]:
    return {_stem(key) for key in map(word_key, _WORD.findall(text)) if key not in FUNCTION_WORDS}


@lru_cache(maxsize=1 << 16)
def _stem(word: str) -> str:
    return re.sub("(?<=...)(?:ing|ed|es|e|s)$", "", word)


class Question:
    def __init__(self, text: str) -> None:
        self.text = fold(text)
        self.content = content_words(self.text)
        # "Yes or no" and 是不是 ask for a polarity; they negate nothing.
        statement = re.sub(r"(?i)\bor not?\b|(.)[不没]\1", "", self.text)
        self.negative = bool(NEGATOR_CUE.search(statement) or _ASKS_FOR_THE_FALSE.search(statement))

        self.asks_for_a_name = bool(_ASKS_FOR_A_NAME.search(self.text))
        self.asks_who = bool(_ASKS_WHO.search(self.text))
        self.asks_for_several = bool(_ASKS_FOR_SEVERAL.search(self.text))

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenise(self.text)

    def has(self, token: Token) -> bool:
        return token.key in self._keys or any(map(token.equals, self._alike(token)))

    @cached_property
    def _keys(self) -> set[str]:
        return {token.key for token in self.tokens if not token.quantity}

    def _alike(self, token: Token) -> Iterator[Token]:
        return (each for each in self.tokens if (each.quantity if token.quantity else each.key[:1] == token.key[:1]))

    def restated_in(self, text: str) -> bool:
        shared = len(self.content & content_words(text))
        return shared > 0 and 2 * shared >= len(self.content)


@lru_cache(maxsize=1024)
def read_question(text: str) -> Question:
    return Question(text)


class Passage:
    def __init__(self, text: str, question: Question, bold: tuple[str, ...] = ()) -> None:
        self.text = fold(text)
        self.bold = tuple(map(fold, bold))
        self.question = question
        self.tokens = tokenise(self.text)
        self._ends = [match.end() for match in _SENTENCE_END.finditer(self.text)]

    @property
    def is_brief(self) -> bool:
        """Whether it is short enough for the cues of denial and doubt to be trusted."""
        return len(self.tokens) <= _BRIEF * (2 if HAN_CHARACTER.search(self.text) else 1)

    def sentence(self, at: int) -> tuple[int, int]:
        """Where the sentence that holds position `at` starts and ends."""
        index = bisect_right(self._ends, at)
        start = self._ends[index - 1] if index else 0
        return start, self._ends[index] if index < len(self._ends) else len(self.text)

    def sentence_text(self, at: int) -> str:
        return self.text[slice(*self.sentence(at))]

    @cached_property
    def opening(self) -> "Passage":
        """The first sentence."""
        return Passage(self.sentence_text(0), self.question)

    @cached_property
    def closing(self) -> "Passage":
        """The last sentence."""
        return Passage(self.sentence_text(len(self.text) - 1), self.question)

    @cached_property
    def quantities(self) -> dict[int, Quantity]:
        """Each number and time, by where it starts."""
        return {token.start: token.quantity for token in self.tokens if token.quantity}

    @cached_property
    def values(self) -> list[Value]:
        return find_values(self.text)

    @cached_property
    def declarations(self) -> list[tuple[int, int, bool]]:
        """What follows each "the answer is", to the end of its sentence, and whether a label opens it."""
        found: list[tuple[int, int, bool]] = []
        starts = [token.start for token in self.tokens]
        for marker in _MARKER.finditer(self.text):
            following = bisect_right(starts, marker.end() - 1)
            supposed = _SUPPOSING.search(self.text, max(0, marker.start() - 30), marker.start())
            # "If acid were added, the answer would be B" is about another question.
            otherwise = found and marker[0].endswith("would be") and self.is_conditional(marker.start())
            if following < len(starts) and not (supposed or otherwise):
                found.append((starts[following], self.sentence(starts[following])[1], bool(marker["label"])))
        return found

    @cached_property
    def echoed(self) -> frozenset[int]:
        """The start of each token in a run of three or more that the question also has."""
        asked = [token.key for token in self.question.tokens if not token.optional]
        runs = set(zip(asked, asked[1:], asked[2:], strict=False))
        said = [token for token in self.tokens if not token.optional]
        return frozenset(
            token.start
            for run in zip(said, said[1:], said[2:], strict=False)
            if (run[0].key, run[1].key, run[2].key) in runs
            for token in run
        )

    def is_conditional(self, at: int) -> bool:
        """Whether an "if" or the like comes earlier in the sentence."""
        return bool(_CONDITION.search(self.text[self.sentence(at)[0] : at]))

    def settles(self, start: int, end: int) -> bool:
        """Whether these words answer the question, rather than being a step of reasoning that was cut off."""
        first, last = self.sentence(start)
        if _REASONING.search(self.text, 0, last) or _SECOND_THOUGHTS.search(self.text, first, start):
            return False
        if _SECOND_THOUGHTS.search(self.text, end, end + 80):
            return False
        # At the very end, "13" may be the start of "135".
        return end < len(self.text) and (first == 0 or self.question.restated_in(self.text[first:last]))
