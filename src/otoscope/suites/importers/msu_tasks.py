"""MSU-Bench's sixteen tasks, and how their files are named."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class MsuTask:
    code: str
    capability: str
    names: str
    """Parts of a file name that tell it, between `|`."""

    @property
    def tier(self) -> int:
        return 1 if self.capability in ("SID", "SAR") else 2

    @property
    def needs_voice(self) -> bool:
        return self.capability == "SAR" or self.code == "SV"


# A name that contains another task's comes first: RSR before SR, and MSVS before SVS.
_TASKS = (
    MsuTask("RSR", "SID", "反向检索|反向说话人检索|reverse retrieval|reverse speaker retrieval"),
    MsuTask("SR", "SID", "说话人检索|speaker retrieval"),
    MsuTask("MSVS", "DCR", "多说话人观点总结|multi ?speaker (?:viewpoint|opinion)"),
    MsuTask("SVS", "SID", "说话人观点总结|speaker viewpoint|speaker opinion|speaker specific viewpoint"),
    MsuTask("SC", "SID", "说话人计数|speaker counting"),
    MsuTask("SV", "SID", "说话人验证|speaker verification"),
    MsuTask("AI", "SAR", "口音识别|accent identification|accent recognition"),
    MsuTask("AR", "SAR", r"年龄段?识别|\bage recognition"),
    MsuTask("GI", "SAR", "性别识别|gender identification|gender recognition"),
    MsuTask("ER", "SAR", "情感识别|emotion recognition"),
    MsuTask("SP", "SAR", "说话人画像|speaker profil"),
    MsuTask("BI", "DSR", "对话背景推理|background (?:inference|reasoning)"),
    MsuTask("RII", "DSR", "对话身份识别|role identi|identity identification"),
    MsuTask("DAR", "DSA", "对话行为识别|dialog(?:ue)? act"),
    MsuTask("QASI", "DSA", "问答结构识别|q&?a structure"),
    MsuTask("EIR", "DCR", "情感交互|emotion interaction"),
    MsuTask("MSVS", "DCR", "viewpoint summarization"),
)


def find_task(stem: str) -> MsuTask | None:
    """
    >>> find_task("Speaker_Identification-Speaker-specific_Viewpoint_Summarization").code
    'SVS'
    """
    words = re.sub(r"[-_\s]+", " ", stem.lower())
    return next((task for task in _TASKS if stem == task.code or re.search(task.names, words)), None)
