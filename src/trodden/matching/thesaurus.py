"""Everyday words and phrases that can stand for each other."""

from functools import cache, lru_cache

from trodden.matching import english
from trodden.text.words import stem

# Several words that work as one. An empty meaning is mere politeness.
_PHRASES = """
: go ahead | thank you | many thanks | thanks a lot | thanks in advance | right now | right away | at the moment
: as soon as possible | when you can | when you get a chance | when you have a moment | when you get a sec | if you can
: if you could | if possible | if you do not mind | if you would | no rush | no hurry | for me
: good morning | good afternoon | good evening | hi there | hi team | hey team | hi all | quick one | heads up | at once
: by the way | real quick | one more thing | do me a favor | do me a favour | at present | as of now
: from now on | these days | so far | on file | on record | in total | a lot | up to date | at all
want: would you mind | do you mind | make sure | be sure | is it possible | would it be possible | are you able
want: any chance | time to | feel free | has to | have to | ought to | asked to | asked us to | asked for | asking for
want: asks for | asking to | asks to | how about | would like | would love
tell: let me know | let us know | do you know | any idea | remind me what | remind me who | remind me of
find: look up | pull up | find out | figure out | work out | look for | look at | search for | dig up | bring up
find: check on | track down | go to | navigate to
click: click on | tap on
to: over to
until: as of
might: may need | may want | may have
: do that | do this | make that change | make this change | make the change
of: belonging to | belongs to
how_many: how many | number of | count of | count up | count | tally up | tally
total: how much
sum: add up | sum up
how_long: how long
not: no longer | never mind | no need | hold off | rather not | no more
else: if not | or else | otherwise
if: in case | as long as | so long as | provided that | only if | if so
too: as well | in addition
last: most recent | most recently
all: all of | any of
delete: get rid of | throw away | throw out | clean up | clear out | take down | do away with | wipe out | can go
cancel: call off | back out of
close: close out | wrap up | close off | shut down
assign: hand over | hand off | take over | taking over | pass on
refund: money back | pay back | give back | send back | credit back
create: set up | spin up | open up | put together | sign up
start: start up | kick off | fire up | boot up
reply: get back to | write back | respond to | reply to
postpone: push back | put off
increase: bump up | top up | step up
add: book in
stock: in stock | on hand
block: lock out | lock down
own: in charge of | responsible for
contact: reach out to | get in touch with
"""

# A word may stand in several lines. Opposites never share one.
_ALIKE = """
delete remove erase trash discard drop purge wipe destroy nuke prune bin scrap kill axe ditch
add append insert attach
cancel void abort scrap kill revoke withdraw axe
create add new register make open file raise log generate cut start
close resolve finish complete done solve shut end
assign reassign give hand allocate delegate transfer route pass move own owner assignee send
refund reimburse repay credit
reply respond response answer
forward pass send share
send email mail message
notify inform alert ping
change edit update modify alter amend correct revise replace touch
rename retitle
increase raise boost bump higher up more rise amplify
decrease reduce lower lessen down less diminish minimize drop cut
start begin launch open play commence run
stop halt end cease quit
suspend deactivate disable block ban freeze lock
activate enable reactivate unblock unsuspend unfreeze unlock reinstate restore
approve accept authorize authorise
reject decline deny refuse
book schedule reserve arrange plan
postpone delay defer reschedule
buy purchase order
copy duplicate clone
make prepare brew fix
restart reboot bounce
restock replenish
ship dispatch deliver delivery shipment
write author
own owner holder
borrow loan lend
pay payment
speak talk
mute silence silent quiet hush
describe description define definition meaning mean explain
total sum
last latest recent newest
first earliest oldest
highest largest biggest greatest top most maximum max
lowest smallest least minimum min cheapest
average mean avg
above over exceed
below under
all every each any
open unresolved outstanding pending active unfinished
overdue late
urgent critical
price cost worth rate value
revenue sale income turnover earning earn sell takings
stock inventory available availability left remain unit quantity qty
customer client buyer shopper
user account member login
ticket case issue
note comment remark
email mail message
phone telephone mobile
meeting appointment event
task todo job
product item article part sku
order purchase
invoice bill
folder directory
repo repository
photo picture image
chart plot graph
colour color
light lamp lighting
sound volume audio
house home
priority severity prio
status state progress
dollar usd buck
euro eur
pound gbp quid
percent pct percentage
"""

PHRASES = {
    tuple(phrase.split()): meaning
    for meaning, _, phrases in (line.partition(":") for line in _PHRASES.strip().splitlines())
    for phrase in phrases.split("|")
}


def root_of(word: str) -> str:
    """What the forms of a word share."""
    return word if "_" in word or word in english.QUALIFIERS else stem(english.PAST.get(word, word))


@lru_cache(maxsize=65536)
def alike(key: str) -> frozenset[str]:
    """The stems that can stand for this one. What goes before it, such as "not ", goes before each."""
    prefix, space, root = key.rpartition(" ")
    return frozenset(prefix + space + other for line in _lines().get(root, ()) for other in line if other != root)


def headword(root: str) -> str:
    """One stem for all the words of a line. A word of several meanings stays itself."""
    lines = _lines().get(root, ())
    return lines[0][0] if len(lines) == 1 else root


@cache
def _lines() -> dict[str, list[list[str]]]:
    found: dict[str, list[list[str]]] = {}
    for line in _ALIKE.strip().splitlines():
        roots = list(dict.fromkeys(map(root_of, line.split())))
        for root in roots:
            found.setdefault(root, []).append(roots)
    return found
