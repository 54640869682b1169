import otoscope


def hear(request):
    said = {"text": "the parcel comes on Friday", "span": {"start": 0, "end": 1}}
    return otoscope.Reply(said["text"], turns=(said,) if request.timed else ())


hear.accepts = otoscope.Capabilities(frozenset({"audio"}), gives_times=True)
hear.revision = "1"
