"""Request in, reply out: one folder a provider.

A new back end is one file, with a subclass of `Model` or `LocalModel` as `base.py` shows, and one line in
`registry.py`. That line says what it is used for, what follows the colon in its name, and which protocol it speaks:

    "acme": BackEnd(model="otoscope.models.acme:Acme"),

Other code asks those two declarations, and never tests a scheme or a class. Only a back end that speaks HTTP needs
`http/`, which keeps its key out of errors and replies; any other must do that itself.
"""
