"""Each verb's settings, declared once for the command line, TOML files and Python.

`otoscope --help` reads the declarations, so they import nothing heavy. Only `validation` does.
"""
