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
UNASKED_COLUMN = 0.12  # more for that, times the share of the tasks in which no agent named any value of the column
ASKED_VALUE = 0.1  # less, times the share in which one named that very value
MENTIONED_FILTER = 0.06  # by a constant that the requests name
REUSE = 0.1  # a filter by a value that serves elsewhere already
UNFLOWED = 0.12  # no agent ever gave that value to that tool
SELDOM_READ = 0.6  # a condition on a tool, times the share of the tasks in which agents did without that tool
RANKING = 0.05  # the least, the greatest, the commonest
AGAINST_THE_WORD = 0.2  # all, one or the first, where the request says another of these
SPAN_AS_A_DAY = 0.6  # "the last 3 days" read as the day that was 3 days ago
BEYOND_THE_SPAN = 0.6  # "the next 3 days" read as all the days after those
UNASKED_CLOCK = 0.2  # a filter by today, where the request says nothing of time
AGGREGATE = 0.1

# Control.
STATEMENT = 0.05
CONDITION = 0.05
UNASKED_CONDITION = 0.3  # the request has no "if"
UNKNOWN_BRANCH = 0.1

# What one program for two wordings may cost, beyond the dearer of theirs.
MERGE = 0.36
ATTACH = 0.24  # where one of them has no success that writes

# Pages: what a query demands of its target. What a person would say comes cheapest, and a position dearest.
FIXED_FACTS = {"path": 0.0, "role": 0.04, "called": 0.05, "tag": 0.06, "name": 0.07, "id": 0.07, "class": 0.08}
FIXED_FACTS |= {"column": 0.06, "type": 0.09, "parent": 0.14, "within": 0.12, "href": 0.2, "place": 0.7}
ASKED_FACTS = {"called": 0.0, "text": 0.005, "id": 0.06, "sort": 0.03, "colour": 0.02, "hue": 0.04, "column": 0.02}
ASKED_FACTS |= {"key": 0.04, "class": 0.05}  # these equal a value of the request
OPERATORS = {"is": 0.0, "like": 0.01, "has": 0.06, "starts": 0.07, "ends": 0.08}  # the looser, the dearer
ORDERING = 0.1  # "above" or "below"
NUMBERED_FACT = 0.35  # an id or a name with a digit is often generated
PLAIN_TEXT = 0.1  # changes more often than a control's caption
BARE_HOLDER = 0.08  # an ancestor that is known by its tag alone
WORD_OF_A_LABEL = 0.15  # in place of the whole label
NEIGHBOUR, IDLE_NEIGHBOUR = 0.03, 0.1  # a value of the request in the target's row; more if it tells no rows apart
FIXED_FIELD, FIXED_NEIGHBOUR = 0.15, 0.3  # a constant in the row: in a named field, or anywhere
EXCEPTION, UNASKED_EXCEPTION = 0.2, 0.35  # all but those of one status, which the request names or not
TIE = 0.3  # taken off for tying the target to the request
SECOND_TIE, ORDINAL_TIE = 0.7, 1.5  # times that, for a value that is in use already, and for "the third"

# Pages: picking among the matches.
ALL, COUNT, SUM = 0.15, 0.2, 0.3
LEFT_OVER = 0.4  # for "some of these", times the share of the matches that were not taken
FIRST, LAST, ANY = 0.5, 0.55, 0.5  # nothing in the request says so
END_OF_SEVERAL, ORDINAL_OF_SEVERAL = 0.1, 0.5  # more, where several were clicked
PAGED_PLACE = 0.2  # taken off where the list's length bears out its pages' size
EXTREME, UNASKED_EXTREME = 0.3, 0.35  # the least or the greatest; more if the request has no superlative
SIZE_BESIDE, SIZE_IN_A_TEXT = 0.02, 0.15  # what it goes by is not the target itself, or is not a bare amount
TOTAL, TOTAL_OF_A_PAGE = 0.3, 0.8  # counting rows, where a stated total would also cover the other pages
TABLED_CLICK = 0.5  # for each pair of its table
ONE_BUTTON = 0.5  # taken off for uncovering by one button, which is simpler than trying a family
REPEATED_PAGE_FAILURE = 0.2  # times the share of the failures that a program repeats

# Pages: how much of a recording is explained by a near match, where an exact one explains 1.
INSIDE_A_CONTROL = 0.97  # the text that was hit, in place of its button
CAPTION_OF_A_SHAPE = 0.95
WHOLE_OR_PART = 0.9  # the row around what was hit, or the icon inside it
LOWER_CASE = 0.995  # leaving out capitals is a habit, so it takes many recordings to become a rule
OTHER_CASE = 0.9
PREFIX = 0.6  # people stop typing when a suggestion shows
UNRECORDED_OPTION = 0.5  # the recording does not say which one was chosen
BY_AN_END, BY_ANY, BY_POSITION = 0.97, 0.75, 0.55  # these fit by chance ever more easily
ONE_OF_SEVERAL = 0.8  # several were clicked, and it picks one
BY_A_FAMILY = 0.9  # trying each of them fits any click on one
LUCKY_FIT = 0.45  # a last click by a number or a position that the request does not give
