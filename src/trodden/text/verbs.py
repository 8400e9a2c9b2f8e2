"""English verbs of reading and of writing, as the names of tools and their acknowledgements use them."""

from functools import lru_cache

from trodden.text.words import stem, stems

READING = frozenset(
    "get list search find read fetch lookup look query show view describe check count calculate compute browse "
    "inspect retrieve filter diff grep think convert estimate preview".split()
)
WRITING = frozenset(
    "create add set update edit modify change delete remove cancel send book pay post put patch write save submit "
    "mark move commit close open reopen assign clear purge wipe reset erase archive drop import sync export merge "
    "approve reject insert upsert append replace rename upload forward reply refund charge transfer place issue "
    "return exchange lock unlock block enable disable suspend revoke grant invite register subscribe schedule reserve "
    "hold start stop restart kill deploy publish push pin increment generate renew restore claim apply toggle turn "
    "queue store record log accept complete confirm notify install".split()
)
_SUCCESS = frozenset("ok okay done success successful successfully succeeded sent paid written made held".split())
_ALIKE = ("update modify change edit switch", "delete remove", "create add")


@lru_cache(maxsize=65536)
def tells_of_a_deed(word: str) -> bool:
    """Whether a word, in lower case, is such as "deleted" or "ok"."""
    return word in _SUCCESS or (word.endswith("ed") and stem(word) in map(stem, WRITING))


@lru_cache(maxsize=4096)
def topic(name: str) -> frozenset[str]:
    """The stems by which a text may speak of a tool, or of one word of its name."""
    own = stems(name)
    return own.union(*(stems(group) for group in _ALIKE if own & stems(group)))
