"""Each kind of result as tables for people, and as records for JSON and CSV.

Keys of records are only ever added.
"""

Record = dict[str, object]
