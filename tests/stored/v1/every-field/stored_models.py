import otoscope


def listener(request):
    if "Who fails" in request.text:
        raise RuntimeError("out of memory")
    text = "a doctor" if "job" in request.text else "B" if "A. " in request.text else "Jack"
    return otoscope.Reply(
        f'{{"answer": "{text}", "audio_evidence": [[0, 1]]}}',
        thinking="Hm.",
        usage={"input_tokens": 9, "output_tokens": 3, "audio_tokens": 5, "thinking_tokens": 1},
        transport="flac",
        served_by="listener-1",
        warning="a doubt",
    )


def recogniser(request):
    turns = ({"text": "this is Jack", "span": {"start": 0, "end": 0.5}},) if request.timed else ()
    return otoscope.Reply("this is Jack", turns=turns)


def judge(request):
    if "Who is it" in request.text:
        raise RuntimeError("the judge is away")
    return "Yes."


listener.accepts = otoscope.Capabilities(frozenset({"text", "audio", "video"}))
recogniser.accepts = otoscope.Capabilities(frozenset({"audio"}), gives_times=True)
listener.revision = recogniser.revision = judge.revision = "1"
