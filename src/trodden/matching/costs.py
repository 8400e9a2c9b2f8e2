"""What each difference between a request and a workflow's wordings costs. `run` acts below LIMIT."""

LIMIT = 1.0
NEVER = 2.0  # alone it rules a reading out
LEAD = 0.25  # by which the best workflow, and the best arguments for it, must beat the next
LEAD_ON_A_PAGE = 0.05  # where several workflows often do one thing by different routes
LESS_ALIKE = 4.0  # times the cosine by which the embeddings put a workflow behind the likeliest
VOUCHED_LIMIT = NEVER  # for a model's choice
VOUCHED_WORD = 0.1  # a plain word, unknown or missing, in such a choice

# A word of the request that the nearest wording lacks.
LIGHT_WORD = 0.02  # such as "number", or any word in a remark
PERSON = 0.3  # such as "customer"
SYNONYM = 0.15  # of one of the workflow's own words
OWN_WORD = 0.1  # of another of its wordings
RIVALS_WORD = 0.4  # in addition, at most, where another workflow's wordings have it more often
OWN_QUALIFIER = 0.45  # such as "all", where another of its wordings has it
APPS_WORD = 0.45  # of two other workflows' wordings, where it is rare
NEAR_WORD = 0.4  # near one of its own, by the embeddings
UNKNOWN_ON_A_PAGE = 0.6  # neither a verb nor anything that the page shows

# A word of the nearest wording that the request lacks.
LABEL = 0.3  # such as "order" before an order's number
REPLACED = 0.3  # where the request has a word that other wordings use in its place
MISSING = 2.0  # times its share of what that wording says
MISSING_ON_A_PAGE = 1.4  # where wordings also say how to do it, which a request need not
UNUSUAL = 0.3  # a word that most wordings have, though not the nearest
CURRENCY = 0.3

# A value.
NAME = 0.02  # known by its capitals
PLAIN_VALUE = 0.15  # known only by the words on both sides of it
UNLISTED = 0.7  # the page lists the possible values, and not this one
NEW_CUE = 0.03  # a neighbour that no wording had
OTHERS_CUE = 0.35  # a neighbour that only another parameter had
