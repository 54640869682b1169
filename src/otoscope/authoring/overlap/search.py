"""Scanning a corpus file by file, on several cores, and remembering each large file that is done."""

import signal
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from multiprocessing import get_context

from otoscope.authoring.overlap import tokens
from otoscope.authoring.overlap.corpus import CorpusFile
from otoscope.authoring.overlap.exported import Asked, ExportedItems
from otoscope.authoring.overlap.grams import Grams
from otoscope.authoring.overlap.scan import Scan, scan
from otoscope.core.errors import InputError
from otoscope.storage.cache import Cache, Shelf
from otoscope.storage.files import digest_of

_WORTH_KEEPING = 1 << 20
"""Characters. A smaller file is scanned about as fast as its result is stored."""
_MOST_GARBLED = 0.02
"""Crawled text has a few broken characters; text in another encoding has little else."""
_BY_NUMBER = ("found", "exported")
"""JSON has no numbers for keys."""

_in_worker: tuple[Grams, Asked, str, Cache]


def search(grams: Grams, asked: Asked, sources: Sequence[CorpusFile], cache: Cache, *, jobs: int = 1) -> Iterator[Scan]:
    """One scan for each source, in their order."""
    shared = grams, asked, digest_of([tokens.VERSION, grams.size, list(grams.texts), asked]), cache
    if min(jobs, len(sources)) == 1:
        yield from (_scan_file(source, *shared) for source in sources)
        return
    # Arrow's threads do not survive a fork. Leaving the block ends the workers, also on Ctrl-C.
    with get_context("spawn").Pool(min(jobs, len(sources)), _start_worker, shared) as pool:
        yield from pool.imap(_work, sources)


def _start_worker(grams: Grams, asked: Asked, suite: str, cache: Cache) -> None:
    global _in_worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _in_worker = grams, asked, suite, cache


def _work(source: CorpusFile) -> Scan:
    return _scan_file(source, *_in_worker)


def _scan_file(source: CorpusFile, grams: Grams, asked: Asked, suite: str, cache: Cache) -> Scan:
    # Hashing a corpus would take a good part of the time that a scan does.
    stat = source.path.stat()
    file = [str(source.path.resolve()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    key = digest_of(["overlap", suite, file, source.format, source.fields])
    if kept := cache.read(Shelf.MEDIA, key):
        return Scan(**kept | {name: dict(kept[name]) for name in _BY_NUMBER})
    items = ExportedItems(asked)
    done = scan(grams, items.watching(source.pieces()) if source.has_records else source.pieces())
    done = replace(done, exported=items.found, hashed=items.records)
    if done.garbled > _MOST_GARBLED * done.characters:
        raise InputError(
            f"{source.path} is not UTF-8 text ({done.garbled / done.characters:.0%} of it is unreadable); "
            "convert it, as with iconv -f GB18030 -t UTF-8, or leave it out"
        )
    if done.characters >= _WORTH_KEEPING:
        cache.write(Shelf.MEDIA, key, asdict(done) | {name: list(getattr(done, name).items()) for name in _BY_NUMBER})
    return done
