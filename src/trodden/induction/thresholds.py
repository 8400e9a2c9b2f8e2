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
