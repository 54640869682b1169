"""The commands, their flags and their help are as they were recorded."""

import re


def test_the_help_of_every_command(golden):
    def show(*command):
        listed = golden.otoscope(*command, "--help").out.partition("\nCommands:\n")[2]
        for name in re.findall(r"(?m)^  (\w+)", listed):
            show(*command, name)

    show()
    assert golden.matches()
