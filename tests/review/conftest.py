import pytest
from review.client import Client, InProcess
from support.sound import tone, write_wav


@pytest.fixture
def rows(project):
    """Three generated items on one recording of four seconds."""
    write_wav(project.folder / "call.wav", tone(300, 4))
    generated = {"made_by": "rules", "review": "unreviewed"}
    shared = {"audio": "call.wav", "transcript": "the code is tangerine", "tags": generated}
    return [
        {"id": "q1", "question": "What is the code?", "answer": "tangerine", "evidence": {"audio": [[1, 1.5]]}}
        | shared,
        {
            "id": "q2",
            "question": "谁挂断了电话？",
            "options": ["客服", "来电者", "无法判断"],
            "option_kinds": ["wrong_speaker", "correct", "unknown"],
            "answer": "B",
            "evidence": {"audio": [[1, 1.4]]},
        }
        | shared,
        {"id": "q3", "question": "When does it open?", "answer": "9:30"} | shared,
    ]


@pytest.fixture
def agent_rows(rows):
    """A dialogue that ends in a call, a form and a rubric. Each is named after the field that states its target."""
    earlier = {"role": "user", "audio": "call.wav", "audio_start": 0, "audio_end": 1, "transcript": "five dollars"}
    properties = {"amount": {"type": "number"}, "to": {"type": "string"}}
    return [
        {
            "id": "calls",
            "history": [{"role": "assistant", "text": "How much?"}, earlier, {"role": "assistant", "text": "To whom?"}],
            **{"audio": "call.wav", "audio_start": 2, "audio_end": 3, "transcript": "to Ann"},
            "tools": [{"name": "pay", "parameters": {"type": "object", "properties": properties}}],
            "calls": [{"name": "pay", "arguments": {"amount": 5, "to": "Ann"}}],
        },
        {"id": "fields", "audio": "call.wav", "question": "Fill in.", "fields": {"caller": "Ann", "amount": 5}},
        {"id": "rubric", "audio": "call.wav", "question": "Reply.", "rubric": ["Is polite", "Names the sum"]},
    ]


@pytest.fixture
def review(project):
    """Starts the app in this process, with a clock on which all listening has had its time."""
    servers = []

    def start(target="suite.jsonl", reviewer="reviewer-1", **options):
        servers.append(InProcess(project.folder / target, reviewer, **options))
        return Client(servers[-1].url, servers[-1])

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def command(project):
    """Starts the command as a process of its own."""
    processes = []

    def start(*arguments):
        processes.append(process := project.start("review", *arguments, "--port", 0))
        url = process.stdout.readline().strip()
        assert url, process.stderr.read()
        return process, Client(url)

    yield start
    for process in processes:
        process.kill()
        process.communicate()
