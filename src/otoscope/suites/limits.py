"""The largest inputs that are read. Each is far above real use, so that passing one points to a wrong file."""

FILE_BYTES = 500_000_000
"""Of a suite, a file of replies or a transcript, once unpacked. Sound embedded in Parquet does not count."""
ROWS = 1_000_000
COLUMNS = 1_000
ROW_CHARACTERS = 10_000_000
REPLY_CHARACTERS = 2_000_000

TOO_LARGE = f"holds more than {FILE_BYTES // 10**6} MB, the most that is read; split it"
TOO_MANY_ROWS = f"has more than {ROWS:,} rows, the most that are read; split it"
ROW_TOO_LONG = f"is longer than {ROW_CHARACTERS:,} characters, the most for one row; keep media in files"
