"""The grammar words of English: what the matcher knows before it has seen a request."""


def _set(text: str, *more: frozenset[str]) -> frozenset[str]:
    return frozenset(text.split()).union(*more)


ARTICLES = _set("a an the some my our your his her its their this that these those")
PRONOUNS = _set(
    "i me my we us our you your u it its he him his she her they them their this that these those myself yourself mine"
)
INDEFINITES = _set(
    """anyone anybody everyone everybody someone somebody nobody whoever whomever himself herself themselves
    ourselves"""
)
SUBJECTS = _set("i we you u it he she they there this that these those someone somebody")
SIGN_OFFS = _set("please pls plz thanks thx cheers asap fyi btw")
COURTESIES = _set("kindly thank ty tia now hi hello hey ok okay sorry dear folks guys", SIGN_OFFS)
PREPOSITIONS = _set("at by for from in into on onto to with via since before after between during over under per")
FINITE = _set("is are was were am has have had does did will")
PRESENT = _set("says keeps knows looks seems appears claims thinks owns came went got broke")  # further finite verbs
AUXILIARIES = FINITE | _set("be been being do can could would should shall must may")
# An order need not be an imperative: "I need it closed", "it should go".
WANTS = _set("need needs needed want wants wanted wish wishes like should must can could please pls plz kindly let")
NEGATIONS = _set("not no never without nor neither cannot")
CONDITIONS = _set("if unless when whenever once until till provided assuming otherwise else only but whether except")
SEQUELS = _set("then also plus afterwards too instead again")
ALL = _set("all every each")
DETERMINERS = _set("a an the all any each every both some another other")

# Words that ask for information. Of a workflow that looks something up they say nothing; of one that writes, "don't".
ASKING = _set(
    "what which how who whom whose when where why whether show tell list display know wonder wondering curious"
)
# These can begin a look-up, or be the first half of an order: "find the note and pin it".
FINDING = _set("find check see look locate search fetch retrieve view grab get give pull report read provide")
CHANGES = _set("change update move adjust modify edit set")  # of a thing that is already there
# These leave it to the other words to say what is done: "set it to closed", "issue a refund".
LIGHT_VERBS = _set(
    """mark flag make put switch turn do issue process run apply perform execute initiate take have handle""",
    CHANGES,
)
GESTURES = _set("click press hit tap select choose pick enter type use using go")  # they say how, and not what
ORIGINS = _set("sent received written wrote placed made submitted filed raised")  # "the note that Ann wrote"
# Nouns and adjectives that a request can gain or lose and still ask the same.
LIGHT_WORDS = _set(
    """number id ref reference code name named called titled labelled labeled info information detail details level
    value amount figure record entry item thing one ones current present following specific exact right status
    state button icon link page field system app database db file total overall got say says saying said text word
    words repo repository money"""
)
FIELDS = _set("total status state name value amount code details")  # of those, what a look-up may be after
PEOPLE = _set(
    "customer client user buyer shopper caller member person guy team colleague manager boss someone somebody"
)
FILLERS = _set(
    """at by for from in into on onto to with of as about regarding re against under via and so then just simply
    really quickly quick immediately promptly currently presently actually exactly there here well yes oh um hmm
    also anyway able possible help mind try going very kind sure good great fine ever whatever has how s along
    today's appreciate appreciated request requested question itself belonging belongs associated related
    пожалуйста найди найти покажи скажи подскажи мне у в во на для из по с и а это нужно нужна нужен still""",
    ARTICLES,
    PRONOUNS,
    COURTESIES,
    AUXILIARIES,
    WANTS,
)

TIMES = _set(
    """later soon eventually wait hold daily everyday weekly monthly yearly hourly weekend morning afternoon evening
    night tonight noon midnight maybe perhaps might hypothetically pretend"""
)
# However ordinary, each of these changes what is asked for. None is ever dropped, added or taken for another.
QUALIFIERS = _set(
    """or either all every each both other others another again too instead rest half twice double part partial
    partially partly fully before after since between within during per first last next previous former earliest
    latest oldest newest most least highest lowest largest smallest average median top bottom above below at_least
    at_most more less up down off turned_on out back undo week month year quarter ago percent who when where why
    how_many how_long everyone everything nobody permanently temporarily silently forcibly force remote local не
    нет кроме если все без minus wildcard similar roughly future""",
    NEGATIONS,
    CONDITIONS,
    TIMES,
)
# Adjectives that pick some records out of many: "open tickets" are not "tickets".
STATES = _set(
    """open closed active inactive pending new old unread read overdue late paid unpaid complete incomplete done
    outstanding unresolved resolved unfinished finished unassigned urgent high low medium normal critical future past
    upcoming private public failed cancelled shipped net gross"""
)
CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₽": "rouble", "₹": "rupee"}
# A remark such as "duplicate" or "wrong size" gives a reason, and asks for nothing.
REASONS = _set(
    """duplicate dupe dup mistake error typo accident wrong broken faulty defective missing lost late spam obsolete
    stale old dead done fraud goodwill urgent important cleanup housekeeping reminder request favor favour question"""
)
# A remark with one of these may take the order back.
RETRACTIONS = _set("would rather mind kidding joking joke scratch disregard ignore forget nevermind")
# And so may one after the order that has one of these.
RESERVATIONS = _set("will forbidden prohibited banned illegal allowed permitted yet approval unsure sure")
NUMERALS = _set(
    """zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million dozen"""
)
VERBS = _set(
    """add alert approve archive ask assign block book bring call cancel charge check clear close confirm contact
    copy create delete drop email escalate export find forward get give inform let list lock log merge message
    note notify open order pay ping post print push refund reject remind remove rename reopen reply reset restart
    restore revert save schedule send share ship show start stop tag tell text verify write activate deactivate
    disable enable freeze increase decrease raise reduce reserve resolve suspend unlock void""",
    LIGHT_VERBS,
    GESTURES,
)

KNOWN = VERBS | FINDING | ASKING | LIGHT_WORDS | PEOPLE | QUALIFIERS | REASONS | STATES
GENERAL_VERBS = _set("open close start stop play run add send call book order delete cancel remov creat")  # stems
OPPOSITES = [
    {*pair.split("/")}
    for pair in "up/down turned_on/off more/less first/last before/after open/close above/below high/low".split()
]

CONTRACTIONS = {
    **{"can't": "can not", "cant": "can not", "won't": "will not", "cannot": "can not", "let's": "let", "lets": "let"},
    **{f"{verb}nt": f"{verb} not" for verb in ("do", "does", "did", "is", "was", "has", "have", "should")},
    **{"whats": "what is", "im": "i am", "wanna": "want to", "gimme": "give me", "gotta": "must", "w": "with"},
}
ENDINGS = {"n't": "not", "'d": "would", "'ll": "will", "'re": "are", "'ve": "have", "'m": "am"}
PAST = dict(
    pair.split(":")
    for pair in """began:begin sent:send made:make wrote:write written:write paid:pay bought:buy sold:sell
    spent:spend met:meet
    gave:give given:give took:take taken:take went:go gone:go came:come brought:bring found:find held:hold ran:run
    spoke:speak spoken:speak told:tell grew:grow grown:grow fell:fall rose:rise froze:freeze frozen:freeze""".split()
)
