"""What the matcher knows of English before it has seen a request."""


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


NEGATIONS = _set("not no never dont don't doesn't didn't isn't won't can't cannot shouldn't without except nor neither")
CONDITIONS = _set("if unless when whenever once until provided assuming otherwise else only but whether because")
SEQUELS = _set("then also plus afterwards too instead again")
PRONOUNS = _set("i me my we us our you your it its he him his she her they them their this that these those")
COURTESIES = _set("please pls plz kindly thanks thank thx cheers asap now")
PREPOSITIONS = _set("at by for from in into on onto to with via since before after between during over under per")
DETERMINERS = _set("a an the all any each every both some another other")
VERBS = _set(
    """add archive ask assign book call cancel change check close copy create delete do drop email find forward get
    give let list make mark message move notify open print put refund remind remove rename reply reset restart run
    save schedule send set share show start stop tell turn update write"""
)
