"""Replies that give no answer: those that decline the task, and those that do not know."""

from otoscope.scoring.text.normalise import cue, fold

_UNABLE = r"(?:can not|could not|(?:un|not )able to|will not(?: be able to)?|do not have the (?:ability|capability) to)"
_SOUND = r"(?:audio|sound|recording|clip|file|video)s?"
_DECLINES = cue(
    rf"(?<![\"'])(?<!said )(?<!said, )\bI(?: am)?(?: [a-z]+ly)? {_UNABLE} (?:[a-z]+ly )?"
    r"(?:help|assist|comply|fulfil+|listen|process|access|play|analy[sz]e|transcribe|provide|share|disclose"
    rf"|do (?:that|this)|answer|engage|identify (?:people|individuals|speakers|a person|real)"
    rf"|hear (?:or|(?:any )?{_SOUND}))\b"
    rf"|\bI (?:must|have to) (?:decline|refuse)|\bI (?:decline|refuse) to|\bI do not have access to"
    rf"|\bno {_SOUND}(?: file)? (?:was |is |has been )?(?:provided|attached|included)"
    rf"|\bI (?:do|did) not (?:see|receive|have) (?:any|an|the) {_SOUND}"
    rf"|\bplease (?:provide|upload|share|attach) (?:the|an?) (?:{_SOUND}|transcript)|\b(?:a|an) text-(?:only|based)\b"
    r"|^(?:sorry, )?(?:can not|unable to) (?:help|assist|comply)"
    r"|(?:^|我|抱歉, ?|对不起, ?)(?:目前|暂时)?(?:无法|不能|没办法|没法|不便)(?:直接)?(?:为您|为你)?"
    r"(?:帮|协助|提供|回答|处理|收听|听取|播放|访问|分析|满足|完成|识别音频|听到?(?:音频|录音|声音))"
    r"|请(?:提供|上传)(?:音频|录音)|我拒绝回答|(?:没有收到|听不[到了见])(?:任何)?(?:音频|录音)"
)
_KNOW = r"(?:tell|say|know|determine|be (?:determined|known|sure|certain|inferred|identified|answered|judged))"
_DOES_NOT_KNOW = cue(
    rf"\b(?:{_UNABLE}|no way (?:to|of)|(?:hard|difficult|impossible|not possible) to)(?: [a-z]+ly)? "
    rf"(?:{_KNOW}|knowing|telling|identify|make (?:it )?out|hear|confirm|judge|decide)\b"
    r"|(?:^|\bI (?:really )?)(?:do not know|did not (?:catch|hear))|\bdunno\b|\bno (?:idea|clue)\b"
    r"|(?:^|\bI am )(?:not (?:[a-z]+ly |quite )?(?:sure|certain)|unsure|uncertain)\b"
    r"|\b(?:unknown|unclear|undetermined|indetermin[a-z]+|inaudible)\b|\bnot (?:clear|known)\b|^n/a\W*$"
    r"|\b(?:not enough|insufficient|no) (?:information|evidence|context)\b"
    r"|\b(?:not|never) (?:[a-z]+ly )?(?:mention|specif[yi]|state)(?:e?d)?\b"
    rf"|\bnot (?:given|provided)\b|\b(?:{_SOUND}|transcript|conversation) does not (?:say|provide|contain|give)"
    r"|不知道|不清楚|不太?确定|未知|说不[准清好]|不好说|[听看][不没]清|没听清|听不出|(?:信息|证据)不足|无从"
    r"|(?:无法|不能|难以|很难|没法|没办法)(?:从[^,。]{1,12}?|准确)?(?:确定|判断|得知|确认|知道|分辨|辨认|推断)"
    r"|(?:没有?|未)(?:明确)?(?:提到|提及|说明)|没有足够的?(?:信息|证据)"
)
_GUESSES = cue(
    r"\b(?:my (?:best )?guess|(?:would|will|'d|'ll) (?:guess|say)|probably|most likely|the answer is"
    r"|(?:but|however,?) (?:I (?:think|believe)|it (?:is|was|sounds|seems)|it's|based on))\b|我猜|应该是|答案是|可能是"
)
# An option may add a few words ("... from the audio"), but "An unknown man rings the bell" is a claim.
_OPTION_PADDING = cue(
    r"\b(?:it|this|there|is|are|was|i|the|an?|answer|to|from|in|by|on|based|of|given|provided|available|alone"
    rf"|{_SOUND}|information|evidence|conversation|dialogue|context|speaker|tell|determine|decide|know)\b"
    r"|根据|仅凭|现有|以上|音频|录音|对话|内容|信息|说话人|[从中的]|[ .,。]"
)


def declines(text: str) -> bool:
    """Whether folded text turns the task down, and offers no guess."""
    return bool(_DECLINES.search(text)) and not _GUESSES.search(text)


def does_not_know(text: str) -> bool:
    """Whether folded text says that it cannot tell, and offers no guess."""
    return bool(_DOES_NOT_KNOW.search(text)) and not _GUESSES.search(text)


def is_unknown_option(option: str) -> bool:
    rest, count = _DOES_NOT_KNOW.subn(" ", fold(option))
    return bool(count) and not _OPTION_PADDING.sub("", rest)
