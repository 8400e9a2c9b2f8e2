"""What each part of a program costs. The cheapest program that explains the recordings wins.

The unit is one successful recording that a program contradicts.
"""

# How a program fares on one task.
CONTRADICTION = 1.0
STOP = 0.5  # it finds no row, or two, where the recording went on
CANNOT_TELL = 0.15  # the recordings do not show enough of the app to say what it would do
REPEATED_FAILURE = 0.25  # it does just what a failed recording did; a failure can have another cause
NOTHING_WHERE_ALL_FAILED = 0.08  # where nothing needs doing, some attempt usually gets that right
UNUSED_VALUE = 0.4  # a value of the request that no step uses
UNUSED_WORD = 0.05  # the same, for a word such as "over" that never varies
DETOUR = 0.3  # a write that most successes do without
OPEN_ARGUMENT = 0.3  # for each success, where nothing explains an argument

# Values.
CONSTANT = 0.09  # where every recording has it
OCCASIONAL_CONSTANT = 0.6
TERM_OF_THE_APP = 0.02  # "front-end" for the board "Front end"
FIELD = 0.04  # of a result, outside any list
FIELD_OF_A_TREE = 0.12  # the same in a conversation, which has many more results
RECORDS = 0.1  # those of a result, with some of their fields
PARTS = 0.2  # an object or a list, of values that are each explained
TEXT_WITH_HOLES = 0.3
ARITHMETIC = 0.4
TABLE, TABLE_PAIR = 0.5, 0.1
CLOCK = 0.08
WEEKDAY_READING = 0.01
DAY_SHIFT = 0.02  # by a duration of the request
DAY_OFFSET = 0.12  # by a day or a week that the request does not give
LAYOUT = 0.01  # of a date or a time
FIXED_TIME = 0.2  # of day
FREE_SLOT = 0.1

# Reads, and queries on their rows.
READ = 0.02
READ_FOR_EACH = 0.1
FILTER = 0.05
IDENTITY_CHECK = -0.01  # a filter that repeats what a tool was asked for is kept, though no recording needed it
LOOSE_FILTER = 0.05  # more for "includes" than for "is"
STRICT_BOUND = 0.002  # "from Monday" takes in Monday unless recordings say otherwise
CONSTANT_FILTER = 0.2
MENTIONED_FILTER = 0.06  # by a constant that the requests name
REUSE = 0.1  # a filter by a value that serves elsewhere already
UNFLOWED = 0.12  # no agent ever gave that value to that tool
RANKING = 0.05  # the least, the greatest, the commonest
AGAINST_THE_WORD = 0.2  # all, one or the first, where the request says another of these
AGGREGATE = 0.1

# Control.
STATEMENT = 0.05
CONDITION = 0.05
UNASKED_CONDITION = 0.3  # the request has no "if"
UNKNOWN_BRANCH = 0.1

# What one program for two wordings may cost, beyond the dearer of theirs.
MERGE = 0.36
ATTACH = 0.24  # where one of them has no success that writes
