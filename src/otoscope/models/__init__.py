"""Request in, reply out: one file a back end or recogniser."""
