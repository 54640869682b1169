"""Format 1 of what is stored: items, replies, attempts and the manifest.

The classes here are frozen copies of that format, field for field. The classes in `core` may change freely, as long
as they convert. A field may be added only with a default that is not written, so that old files and hashes hold.
"""

FORMAT = 1
