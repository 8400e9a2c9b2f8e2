"""Every limit that induction goes by, with its reason."""

# Evidence.
NEARLY_ALL = 0.85  # rewards and logs have some noise, so a rule need not hold every time
USUAL = 0.75  # of the successes, for a read or a cited value to be part of a procedure
OFTEN = 0.4  # of the successes, for a read to be worth explaining: agents reach one goal by many routes
WITNESSES = 3  # distinct tasks or subjects; two agree by chance too often

# The app model.
SOUND = 0.9  # of a tool's calls must bear out what an argument is taken to do, or how its rows are sorted
MOST_TERMS = 12  # a field with more distinct values holds data, and not the app's own words
NOVELTY = 0.1  # a set of values is closed if at most this share of its uses are of a value seen once
PILE_UP = 0.3  # of a tool's results being of its greatest length suggest a limit, even where no row is known to be cut
WELL_KNOWN = 20  # distinct calls, after which a search is trusted over copying the calls that were recorded

# Wordings.
LONGEST_VALUE = 40  # words
LONGEST_TERM = 4
NEIGHBOURS = 3  # the likest procedures, which a wording is tried with
ALIKE = 0.5  # the least likeness for a wording without a success that writes to join a procedure

# The search.
BEAM = 10
MOST_FILTERS = 5
ALTERNATIVES = 6  # of each statement and condition, which are then judged as whole programs
MOST_STATEMENTS = 8
DEEPEST_CHAIN = 5  # reads that each need the one before
MOST_INSTANCES = 40  # tasks that one program is searched on; all of them test it
MOST_LEFT_OUT = 8  # tasks that are each left out in turn
MOST_EXPLANATIONS = 6  # that a draft keeps for live trials to choose from
LONGEST_RECORDING = 400  # steps

# Conversations.
MOST = 0.5  # of the tasks; what agents did this often, such as asking first, is their custom
CONSISTENT = 0.8  # of the tasks must have a call before a write, for it to be part of the procedure
ENOUGH_FOR_EXCEPTIONS = 8  # subjects; with fewer, every task must have it
RELIABLE = 0.9  # of the tasks must fit an explanation, for the caller to have no say in the value
DEFAULT = 0.3  # of them must fit it, for it to stand where the user says nothing else
READ_ON = 0.2  # of a call's tasks going through its list is no accident
REACH = 100  # calls, and as many turns; what lies further back explains nothing
MOST_CASES = 12  # of one tool in one conversation, which is one witness however long it goes on
MOST_EXAMPLES = 12  # tasks that explanations are drawn from; all of them test each
RIVALS = 3  # equally good explanations that a draft keeps
MOST_GUARDS = 3
DEEPEST_FIELD = 3  # that a guard looks at
PROSE = 8  # words, from which an argument is the agent's own composition
SHORT_ANSWER = 3  # words
MOST_ASIDES = 3  # calls after the one that answered a question
MOST_WORDINGS = MOST_KEYWORDS = 12
LONGEST_SENTENCE = 200  # characters of a wording or a goal
TELLING = 2.5  # how many times likelier a keyword is before a call than anywhere else
SAME_LENGTH, SAME_PREFIX = 4, 12  # distinct codes, from which their length, and their letters, are part of their form

# A policy's rules.
ENGLISH = 0.15  # the least share of common words in English text
LONGEST_RULE = 1500  # characters that a check quotes
VERB_WEIGHT, HEADING_WEIGHT = 2, 1.5  # of a word of a tool's name, beside 1 for any other
NEAR_THE_BEST = 0.6  # of the score of a tool's best rule, for another to govern it too
NEAR_THE_CLAIM = 0.8  # of the score that the rule has for any other tool

# Pages: shares of the recordings. People slip and take other ways, so most are lower than those for tools.
SLIPS = 0.1  # may ignore a dialog that the others dismiss
ALL_BUT_SLIPS = 0.9  # for what must always hold: a sign of success, a set of branches
SHOWN_ON_A_DIAL = 0.8  # must end with the wanted value in one place
COMMON_ENDING = 0.7  # if fewer end with a usual click, a table may choose the click
UNTARGETED_STEP = 0.7  # a key or an address has no target that would bear it out
WORTH_A_TABLE = 0.6  # are still explained once its pairs are paid for
MAJORITY = 0.5  # is enough for a step, and for a program to be that of a wording
UNEXPLAINED_SKIPS = 0.5  # of those that skip a conditional step, since its goal has other ways
UNCOVERED = 0.4  # of those that had to look for a target did it in this way
COMMON_PROGRAM = 1 / 3  # if one program explains fewer of several wordings' tasks, each wording is tried alone
ONE_OF_SEVERAL_WAYS = 0.3  # for a step that others do with the keyboard, or that ends the remaining cases
RAREST_BRANCH = 0.25  # a rarer step is more likely a slip than a case of its own
REPEATED, DONE_WITHOUT = 0.2, 0.15  # a click that so many repeat, or skip, only leads to the next step
RAREST_CLUE, RAREST_RULE = 0.2, 0.12  # anything rarer is not worth searching on
SLACK = 0.08  # a fit so little below the best is no reason to leave the likelier program
FEW_RECORDINGS = 6  # with fewer, one recording is evidence, and a position may fit by chance
MANY_RECORDINGS = 12  # with fewer, each layout may show only once, and those held out would have taught something
USUAL_WORDING = 8  # tasks, for a wording to take in a rare one that it fits

# Pages: limits on costs.
VERBATIM_TERM, TELLING_TERM, PLAIN_TERM = 0.02, 0.05, 0.1  # a dearer term may not order, pick a row, or match in part
TYING_CLUE = -0.1  # a cheaper one checks the request's value, so it is kept though no recording needed it
STEADY_CLUE, TEXTUAL_CLUE = 0.2, 0.3  # below the one it is the app's markup; above the other it may be a record's
CHEAP_QUERY = 0.1  # if it finds every target, no longer one is looked for
CLOSE_QUERY = 0.3  # a query so close to the best is kept for the tests to choose from
CLOSE_COVER = 0.8  # of the best query's recordings, or a rival is dropped
LUCK = 0.002  # a status that every chosen record had is a condition, if luck would give that so rarely

# Pages: bounds on the time of the search.
CLUE_BEAM = 14
MOST_CLUES = 4
MOST_PROGRAMS = 12
MOST_REPLAYS = 12  # to tell whether a program fits a wording, or repeats failures
MOST_STRAYS = 16  # drafts from one or two tasks each, of requests that have nothing in common
MOST_FIELDS = 6  # of an answer
MOST_NODES = 40  # that are tried one by one
MOST_ROWS = 60  # that clues are drawn from
MOST_SUGGESTIONS = 12  # among more matches, "any of them" says nothing
LARGEST_ROW = 120  # nodes
LONGEST_CAPTION = 60  # characters; a longer text is content
FARTHEST_BACK = 6  # moves between reading a value and typing it
MOST_TURNS = 400  # of a dial, in a run

# Drafts.
HELD_OUT = 0.2  # of the tasks on pages and in conversations
LONGEST_PART = 12  # steps that workflows share
LONGEST_NAME = 5  # words
