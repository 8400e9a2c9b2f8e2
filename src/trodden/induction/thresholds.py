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
