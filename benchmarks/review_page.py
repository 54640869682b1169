"""How long the review page takes to answer, with 1,000 items on a 30-minute recording that has a 600-turn transcript.

    python benchmarks/review_page.py

It needs chromium, playwright and Linux. An action is timed in the browser, from the key to the frame that shows its
result. CPU time is given for the server and for the page's process, which on a busy machine also draws while it waits.
Half of the items are decided beforehand, so that the journal is not empty. The baseline and the spot check have the
same items without the transcript.
"""

import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from harness import OTOSCOPE, measure, scratch, write_rows, write_suite
from playwright.sync_api import Browser, Page, sync_playwright

from otoscope.review.launch import open_mode
from otoscope.storage.files import to_json

ITEMS, SECONDS, TURNS, ROUNDS = 1000, 1800, 600, 6

TIMER = """addEventListener("keydown", ({ timeStamp }) => {
  const frame = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  window.timed = (async () => {
    await new Promise((resolve) => setTimeout(resolve));
    const busy = "[aria-busy=true], body:has(.editor) .saving";
    while (document.querySelector(busy) || !document.querySelector("button.play")) {
      await frame();
    }
    await frame();
    return (performance.now() - timeStamp) / 1000;
  })();
}, true);"""
costs: dict[str, list[tuple[float, float, float]]] = defaultdict(list)


class Session:
    def __init__(self, page: Page, server: int) -> None:
        self.page, self._server, self._tools = page, server, page.context.new_cdp_session(page)
        self._tools.send("Performance.enable")

    def press(self, key: str, action: str | None = None) -> None:
        # Drafts and playback are reported in the background, and a key that comes at once is taken for a slip.
        self.page.wait_for_timeout(500)
        before = self._cpu()
        self.page.keyboard.press(key)
        seconds = self.page.evaluate("window.timed")
        server, page = (now - then for now, then in zip(self._cpu(), before, strict=True))
        assert not self.page.locator("#notice.warning:visible").count(), self.page.inner_text("#notice")
        if action:
            costs[action].append((seconds, server, page))

    def hear(self) -> None:
        self.press("p")
        self.page.wait_for_selector("#heard.accepted")

    def _cpu(self) -> tuple[float, float]:
        threads = Path(f"/proc/{self._server}/task").glob("*/schedstat")
        metrics = {each["name"]: each["value"] for each in self._tools.send("Performance.getMetrics")["metrics"]}
        return sum(int(each.read_text().split()[0]) for each in threads) / 1e9, metrics["ProcessTime"]


@contextmanager
def session(browser: Browser, folder: Path, *arguments: str) -> Iterator[Session]:
    command = [*OTOSCOPE, "review", *arguments, "--port", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout
        try:
            address = server.stdout.readline().strip()
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.add_init_script(TIMER)
            page.goto(address)
            page.wait_for_selector("button.play")
            print(
                f"review {' '.join(arguments)}: first page in {page.evaluate('performance.now()') / 1000:.2f} s",
                flush=True,
            )
            yield Session(page, server.pid)
            page.close()
        finally:
            server.kill()


def write_files(folder: Path) -> None:
    write_suite(folder, recordings=1, seconds=SECONDS, questions=0)
    step, words = SECONDS / TURNS, "and these are the dozen words that are said in turn"
    turns = [
        {"speaker": "AB"[at % 2], "start_time": at * step, "end_time": (at + 1) * step, "words": f"{words} {at}"}
        for at in range(TURNS)
    ]
    (folder / "0.json").write_bytes(to_json([turn | {"session_id": "0"} for turn in turns]))
    rows = [
        {
            "id": f"q{at}",
            "audio": "0.wav",
            "transcript": "0.json",
            "question": f"What does the second speaker say about fact {at} of this meeting?",
            "answer": f"word {at}",
            "evidence": {"audio": [[at * 1.75, at * 1.75 + 0.5]]},
        }
        for at in range(ITEMS)
    ]
    write_rows(folder / "suite.jsonl", rows)
    write_rows(folder / "unseen.jsonl", [row | {"transcript": None} for row in rows])
    write_rows(folder / "replies.jsonl", [{"id": row["id"], "reply": row["answer"]} for row in rows])
    measure([*OTOSCOPE, "score", "unseen.jsonl", "replies.jsonl", "--grader", "rules", "--out", "run"], folder)
    review = open_mode(folder / "suite.jsonl", "reviewer").review  # type: ignore[attr-defined]
    with review.current():
        for at in range(ITEMS // 2):
            review.decide(review.lines[f"q{at}"], None, reject=at % 5 == 0, note="", heard=1)


def check_items(work: Session) -> None:
    work.press("t")
    for _ in range(ROUNDS):
        work.press("j", "open")
        work.hear()
        work.press("a", "accept")
        work.hear()
        work.page.fill("[name=answer]", "another word")
        work.press("Control+Enter", "edit")
        work.press("r", "reject")
        work.press("Control+z", "undo")
    work.press("/")
    for _ in range(ROUNDS // 2):
        work.press("7", "search")
        work.press("Backspace", "search")


def correct_turns(work: Session) -> None:
    work.press("Escape")
    work.press("w", "open a transcript")
    for number in range(ROUNDS):
        work.press("ArrowUp", "select a turn")
        work.press("Enter")
        work.page.keyboard.type(" more")
        work.press("Enter", "correct words")
        work.press("Enter")
        work.page.keyboard.press("Control+ArrowLeft")
        work.page.keyboard.down("Shift")
        work.press("Enter", "split")
        work.page.keyboard.up("Shift")
        work.press("ArrowUp")
        work.press("m", "join")
        work.press("s")
        work.page.keyboard.type("C")
        work.press("Enter", "change a speaker")
        work.press("Control+z", "undo a correction")
        work.press("r")
        work.page.keyboard.type(f"speaker {number}")
        work.press("Enter", "rename a speaker")


if __name__ == "__main__":
    with scratch() as folder, sync_playwright() as playwright:
        os.environ["OTOSCOPE_CACHE"] = str(folder / "cache")
        write_files(folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        with session(browser, folder, "suite.jsonl", "--reviewer", "reviewer") as work:
            check_items(work)
            correct_turns(work)
        with session(browser, folder, "unseen.jsonl", "--baseline", "people") as work:
            work.press("Space")
            for _ in range(ROUNDS):
                work.page.keyboard.type("word")
                work.press("Enter", "baseline answer")
        with session(browser, folder, "run", "--sample", str(ITEMS)) as work:
            for _ in range(ROUNDS):
                work.press("1", "spot-check verdict")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    for action, own in costs.items():
        seconds, server, page = zip(*own, strict=True)
        print(
            f"{action}: median {median(seconds):.2f} s, slowest {max(seconds):.2f} s; "
            f"median CPU: server {median(server):.3f} s, page {median(page):.3f} s"
        )
