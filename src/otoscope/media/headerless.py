"""Sound that is stored with no header, as telephone systems do. Only the file's suffix tells its form."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RawFormat:
    demuxer: str
    rate: int | None = None
    """`None` where the codec has only one."""

    @property
    def options(self) -> dict[str, str]:
        return {"sample_rate": str(self.rate)} if self.rate else {}


_LINEAR_RATES = {8: 8000, 12: 12000, 16: 16000, 24: 24000, 32: 32000, 44: 44100, 48: 48000, 96: 96000, 192: 192000}

RAW_FORMATS = {
    **dict.fromkeys(["ul", "ulaw", "ulw", "mulaw", "pcmu", "g711u"], RawFormat("mulaw", 8000)),
    **dict.fromkeys(["al", "alaw", "alw", "pcma", "g711a"], RawFormat("alaw", 8000)),
    **dict.fromkeys(["sln", "slin"], RawFormat("s16le", 8000)),
    **{f"{name}{kilo}": RawFormat("s16le", rate) for name in ("sln", "slin") for kilo, rate in _LINEAR_RATES.items()},
    "gsm": RawFormat("gsm"),
    "g722": RawFormat("g722"),
    "g729": RawFormat("g729"),
}
"""By suffix. All are mono."""

UNTOLD = frozenset(["raw", "pcm", "vox", "g711", "g726", "l16", "s16le", "sw", "sb", "uw", "ub"])
"""Suffixes that leave the rate or the coding open. A guess would play the sound at a wrong speed, or as noise."""

_HEADERS = (b"RIFF", b"RF64", b"RIFX", b".snd", b"FORM", b"fLaC", b"OggS", b"NIST_1A", b"caff", b"ID3\3", b"ID3\4")


def has_header(start: bytes) -> bool:
    """Whether a file that begins so describes itself, whatever its name says."""
    return start.startswith(_HEADERS)
