"""MSU-Bench's sixteen tasks, and how their files are named."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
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
    Task("RSR", "SID", "反向检索|反向说话人检索|reverse retrieval|reverse speaker retrieval"),
    Task("SR", "SID", "说话人检索|speaker retrieval"),
    Task("MSVS", "DCR", "多说话人观点总结|multi ?speaker viewpoint"),
    Task("SVS", "SID", "说话人观点总结|speaker viewpoint|speaker specific viewpoint"),
    Task("SC", "SID", "说话人计数|speaker counting"),
    Task("SV", "SID", "说话人验证|speaker verification"),
    Task("AI", "SAR", "口音识别|accent identification|accent recognition"),
    Task("AR", "SAR", r"年龄段?识别|\bage recognition"),
    Task("GI", "SAR", "性别识别|gender identification|gender recognition"),
    Task("ER", "SAR", "情感识别|emotion recognition"),
    Task("SP", "SAR", "说话人画像|speaker profiling"),
    Task("BI", "DSR", "对话背景推理|background inference"),
    Task("RII", "DSR", "对话身份识别|role identi|identity identification"),
    Task("DAR", "DSA", "对话行为识别|dialog(?:ue)? act"),
    Task("QASI", "DSA", "问答结构识别|q&?a structure"),
    Task("EIR", "DCR", "情感交互|emotion interaction"),
    Task("MSVS", "DCR", "viewpoint summarization"),
)


def find_task(stem: str) -> Task | None:
    """
    >>> find_task("Speaker_Identification-Speaker-specific_Viewpoint_Summarization").code
    'SVS'
    """
    words = re.sub(r"[-_\s]+", " ", stem.lower())
    return next((task for task in _TASKS if stem == task.code or re.search(task.names, words)), None)
