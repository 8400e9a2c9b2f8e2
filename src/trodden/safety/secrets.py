"""Is it a secret? By its look, by the words before it, or by its name."""

import importlib
import re
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from trodden.text.pairs import pairs_in
from trodden.text.values import DATE
from trodden.text.words import PSEUDONYM

VERSION = 2  # raise it when more is found: stored recordings are then masked again

Place = tuple[int, int, bool]  # start, end, and whether something beside the value told what it is
Span = tuple[int, int, str]  # start, end, and a kind or a pseudonym


class Pattern(NamedTuple):
    kind: str
    needles: tuple[str, ...]  # the lower-case text must hold one of these, which is far quicker to see
    find: Callable[[str], Iterable[Place]]
    accepts: Callable[[str], bool] = bool

    def may_be_in(self, lower: str) -> bool:
        return any(map(lower.__contains__, self.needles))


PASSWORD = r"pass(?:word|wd|phrase|code|wort)|пароль|паролем|contraseña|mot de passe"
_PASSWORD_NEEDLES = ("passw", "passphrase", "passcode", "парол", "contraseña", "mot de passe")
_TOKEN = r"(?:api|access|secret|private|auth|signing|license|account)[_ -]?key|secret|token|signature|credential"
_EQUALS = r"""\\?["']? ?[:=] ?"""
_IS = r"(?: for [^\s\0]{1,64})? is:? "
_QUOTED = r"""\\?"([^"\\\n\0]{1,200})\\?"|'([^'\n\0]{1,200})'|[“«`]([^”»`\n\0]{1,200})[”»`]"""
_BARE = (
    r"""((?:(?!;[\w ]{1,30}=)[^\s\0"'`&<>(){}\[\]]){0,200}[^\s\0"'`&<>(){}\[\].,;:?\\])"""
    r"""(?=;[\w ]{1,30}=|[.,;:?\\]*(?:[\s\0"'`&<>)}\]]|$))"""
)
_NO_SECRET = re.compile(
    r"str(ing)?|none|null|true|false|bool(ean)?|required|optional|(in)?(correct|valid)|wrong|expired|missing|empty|"
    r"not|too|the|now|still|being|must|please|reset|changed|updated|set|weak|strong|needed|yes|no|"
    r"[*•x.]+|(?-i:\$\{?[A-Z_]+\}?)|<[\w -]+>",
    re.IGNORECASE,
)
_VENDORS = {  # the rules of detect-secrets, each with what a text must hold for them to be loaded and tried
    "artifactory.ArtifactoryDetector": ("akcp", "artifactory", "jfrog"),
    "aws.AWSKeyDetector": ("aws", "akia", "asia", "abia"),
    "azure_storage_key.AzureStorageKeyDetector": ("azure", "accountkey", "account-key", "windows.net"),
    "cloudant.CloudantDetector": ("cloudant",),
    "discord.DiscordBotTokenDetector": ("discord", "bot "),
    "ibm_cloud_iam.IbmCloudIamDetector": ("ibm",),
    "ibm_cos_hmac.IbmCosHmacDetector": ("hmac",),
    "mailchimp.MailchimpDetector": tuple(f"-us{digit}" for digit in range(1, 10)),
    "npm.NpmDetector": ("npm",),
    "sendgrid.SendGridDetector": ("sg.",),
    "slack.SlackDetector": ("hooks.slack.com",),
    "softlayer.SoftlayerDetector": ("softlayer",),
    "square_oauth.SquareOAuthDetector": ("sq0csp",),
}
_PHONE_REGIONS = ("US", "GB", "RU")  # between them, the usual layouts of a number without its country's code
_PREFIXED = {  # those that it lacks, or knows in one length only
    "sk-": r"sk-[\w-]{20,}",
    "k_live_": r"[sr]k_live_\w{10,}",
    "k_test_": r"[sr]k_test_\w{10,}",
    "whsec_": r"whsec_\w{16,}",
    **{f"gh{letter}_": rf"gh{letter}_\w{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[\w-]{10,}",
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "shp": r"shp(?:at|ss|ca|pa)_[0-9a-f]{32}",
    "dop_v1_": r"dop_v1_[0-9a-f]{64}",
    "xapp-": r"xapp-\d-[\w-]{20,}",
    "hvs.": r"hvs\.[\w-]{24,}",
    "gsk_": r"gsk_\w{30,}",
    "lsv2_": r"lsv2_\w{20,}",
    "pypi-": r"pypi-[\w-]{50,}",
    "eyj": r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
}
_ISSUED = re.compile(r"4\d{15}(\d{3})?|(5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}")


def is_card(text: str) -> bool:
    """An issuer's prefix and length, and a right check digit."""
    digits = re.sub(r"[ -]", "", text)
    if not (digits.isascii() and _ISSUED.fullmatch(digits)):
        return False
    return sum(sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(digits[::-1])) % 10 == 0


def is_random(text: str) -> bool:
    """No word, no date, and no name in a program."""
    if re.match(DATE, text):
        return False
    return len(text) >= 8 and " " not in text and (any(map(str.isdigit, text)) or (len(text) >= 20 and text.isalnum()))


def is_wordlike(text: str) -> bool:
    return bool(re.fullmatch(r"[^\W\d][^\W\dA-Z]*([ ./-][^\W\d]+)*|[A-Z_]+", text))


def may_be_secret(text: str) -> bool:
    return text == text.strip() and not _NO_SECRET.fullmatch(text)


def _is_odd(text: str) -> bool:
    """For where only its look tells a password from the sentence's next word."""
    return len(text) >= 4 and may_be_secret(text) and not is_wordlike(text.rstrip("!")) and not re.match(DATE, text)


def _is_phone(text: str) -> bool:
    """A bare run of digits is an id, and a few digits are an amount."""
    other = text.isdigit() or re.match(rf"(?:{DATE})(?![\d.-])|\d{{1,3}}(\.\d{{1,3}}){{3}}$|\d+\.\d+$", text)
    return text[0] == "+" or (sum(map(str.isdigit, text)) >= 10 and not other)


def _places(regex: re.Pattern[str], text: str) -> Iterator[Place]:
    """The last group that matched, or all of the match, is the value."""
    return ((*match.span(match.lastindex or 0), bool(match.lastindex)) for match in regex.finditer(text))


def _look(kind: str, needles: tuple[str, ...], regex: str, accepts: Callable[[str], bool] = bool) -> Pattern:
    return Pattern(kind, needles, lambda text: _places(re.compile(regex), text), accepts)


def _cued(kind: str, needles: tuple[str, ...], regex: str, accepts: Callable[[str], bool] = may_be_secret) -> Pattern:
    return _look(kind, needles, f"(?i){regex}", accepts)


def _vendor(detector: str, needles: tuple[str, ...]) -> Pattern:
    def find(text: str) -> Iterator[Place]:
        module, _, name = detector.partition(".")
        for regex in getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name).denylist:
            for start, end, cued in _places(regex, text.replace("\0", "\n")):
                if value := re.search(r"[\w+/][^\s\"']*", text[start:end].replace("\0", " ")):  # some take in quotes
                    yield start + value.start(), start + value.end(), cued

    return Pattern("token", needles, find)


def _phones(text: str) -> Iterator[Place]:
    from phonenumbers import Leniency, PhoneNumberMatcher

    for region in _PHONE_REGIONS:
        for match in PhoneNumberMatcher(text, region, Leniency.POSSIBLE, max_tries=len(text)):
            yield match.start, match.end, False


_SECRETS = (
    _cued(
        "key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----[^\0]*?(?:-----END[A-Z ]+-----|(?=\0)|$)",
    ),
    _look("token", tuple(_PREFIXED), rf"(?<![\w-])(?:{'|'.join(_PREFIXED.values())})"),
    _look("password", ("<secret>",), r"<secret>[\w.-]{1,80}</secret>"),  # a stand-in, which must not be typed again
    *(_vendor(detector, needles) for detector, needles in _VENDORS.items()),
    _cued(  # whoever knows a webhook's address can use it
        "token",
        ("hook", "api.telegram"),
        r"""https?://(?:(?:[\w.-]{0,60}hooks?\.[\w.-]{1,60}|[\w.-]{1,80}/(?:[\w-]{1,20}/){0,2}(?:web)?hook(?:s|b2)?)/"""
        r"""(?=[^\s\0"'<>]{0,300}?(?=[\w-]{0,15}\d)[\w-]{16})|api\.telegram\.org/bot)[^\s\0"'<>\\]{0,500}[\w=/]""",
    ),
    _cued("token", ("sig=",), r"[?&;]sig=([\w%+/=-]{8,})"),
    _cued("token", ("://",), r"https?://([\w-]{20,200}):?@"),
    _cued("token", ("authorization",), r"""authorization\\?["']?[:=] ?\\?["']?\w{3,10} ([\w.~+/=:-]{8,})""", is_random),
    _cued("token", ("bearer ",), r"\bbearer ([\w.~+/=-]*[\w=])", is_random),
    _cued("token", ("basic ",), r"""authorization["':= ]{1,5}basic ([\w+/=]{8,})"""),
    _cued("token", ("cookie:",), r"""\bcookie: ?([\w.-]{1,100}=[^\n\0"']+)"""),
    _cued(
        "token",
        ("key", "secret", "token", "signature", "credential"),
        rf"(?:{_TOKEN}|[?&]key)(?<!page_token)(?<!pagetoken)(?<!next_token)(?<!nexttoken)"
        rf"(?:{_EQUALS}|{_IS}| )(?:{_QUOTED}|{_BARE})",
        is_random,
    ),
    _cued("password", ("://",), r"://[^\s\0/:@]{0,100}:([^\s\0/]{1,200})@"),
    _cued("password", ("curl ",), r"""\s(?:-u|--user) ["']?[\w.@-]{1,100}:([^\s\0"']{1,200})"""),
    _look("password", ("mysql", "mariadb"), rf"(?:mysql|mariadb)[^\n\0]{{0,200}}? -p(?:{_QUOTED}|{_BARE})"),
    _look(
        "password",
        ("sshpass", " login ", "mongo", "redis-cli", "sqlcmd", "ldap"),
        r"(?:(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo\w*)(?: [^\n\0]{0,200}?)? -p ?"
        rf"|redis-cli[^\n\0]{{0,200}}? -a |sqlcmd[^\n\0]{{0,200}}? -P ?"
        rf"|ldap\w+[^\n\0]{{0,200}}? -w )(?:{_QUOTED}|{_BARE})",
        may_be_secret,
    ),
    _cued("password", ("identified ",), rf"identified (?:with \w+ )?by (?:{_QUOTED})"),
    _cued("password", _PASSWORD_NEEDLES, rf"(?:{PASSWORD})(?:{_EQUALS}|{_IS}|(?: to| as)? )(?:{_QUOTED})"),
    _cued("password", _PASSWORD_NEEDLES, rf"(?:(?:{PASSWORD})(?: ?[:=] ?|{_IS})|--password ){_BARE}"),
    _cued(
        "password",
        _PASSWORD_NEEDLES,
        rf"(?:{PASSWORD})(?: to| as)? {_BARE}",
        _is_odd,
    ),
    _cued("card", ("cvv", "cvc", "security code"), r"\b(?:cv[vc]2?|security code)(?: is)?[\"':= ]{1,4}(\d{3,4})\b"),
    _look(
        "card",
        ("",),
        r"[2-6](?<![\w./-].)\d{3}(?:\d{10,15}|[ -]\d{4}[ -]\d{4}[ -]\d{4}|[ -]\d{6}[ -]\d{4,5})(?!\w|[.-]\d)",
        is_card,
    ),
)
_EMAIL = _look("email", ("@",), r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}")
_PHONE = Pattern("phone", ("",), _phones, _is_phone)


def patterns(emails: bool = False, phones: bool = False) -> tuple[Pattern, ...]:
    return _SECRETS + (_EMAIL,) * emails + (_PHONE,) * phones


_NAME_ENDS = {  # by a needle: how a name in the table below ends, which is quick to see
    needle: re.compile(rf"{needle}{rest}")
    for needle, rest in (
        *((needle, "") for needle in (*_PASSWORD_NEEDLES, "secret", "authorization", "cookie", "cvv", "cvc", "pwd")),
        *(
            (needle, r"(?:[_-]?(?:base|code|number))?(?![a-z]| [a-z]+ [a-z])")
            for needle in ("pass", "_pw", "pin", "otp", "key", "token")
        ),
        *((needle, "[_ -]?(?:nu|no|sec)") for needle in ("card", "cc")),
    )
}
_NAMES = {
    "password": rf"(.*_)?({PASSWORD.replace(' ', '_')}|pwd)"
    r"(_?(\d|confirm\w*|again|repeat|hash|input|field|textbox))?"
    r"|\w*password|((user|db|\w*sql|pg|smtp|mail|ftp|redis|admin|root|proxy|key|store|auth)_?)?pass|\w+_pw|((card|user|new|old)_)?pin(_number)?|otp(_code)?",
    "token": r"(.*_)?((api|access|secret|private|auth|signing|encryption|master|subscription)_?key(_base)?"
    r"|secret|authorization|cookies?)"
    r"|(?!.*(page|next|cursor|continuation|sync|idempotency))(.*_)?(access|auth|api)?token",
    "card": r"(.*_)?((credit_?)?card_?(number|num|no)|cc_?(number|num)|cv[vc]2?|card_security_code)",
    "email": r"(.*_)?e_?mail(_address)?",
    "phone": r"(.*_)?((tele|cell_?)?phone|mobile|tel|fax)(_?(number|no))?",
}


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


@lru_cache(maxsize=4096)
def kind_named(name: str, fields: tuple[str, ...] = (), emails: bool = False, phones: bool = False) -> str | None:
    """What a member, an argument or an input of this name holds, if that must be masked."""
    if len(name) > 100:
        return None
    words = _snake(name)
    for field in fields:
        if fnmatchcase(name.lower(), field.lower()) or words == _snake(field):
            return re.sub(r"[^a-z]+", "_", _snake(field)).strip("_") or "field"
    kind = next((kind for kind, regex in _NAMES.items() if re.fullmatch(regex, words)), None)
    return None if (kind == "email" and not emails) or (kind == "phone" and not phones) else kind


def may_name_one(lower: str) -> bool:
    """Whether a lower-case text may hold the name of a secret."""
    return any(needle in lower and end.search(lower) for needle, end in _NAME_ENDS.items())


def named_in(text: str, kind_of: Callable[[str], str | None] = kind_named) -> Iterator[Span]:
    """The values in a text whose names say that they must be masked, each with its kind."""
    for name, start, end, whole in pairs_in(text):
        if not (kind := kind_of(name)):
            continue
        if not whole:  # a secret is one word; a person's name or address runs to the next field
            value = re.match(
                _BARE if kind in _NAMES else r"(?:(?![,;|&]? +\w[\w ]{0,30}[:=])[^;|&)}\r])*[^\s;|&)},.]",
                text[start:end],
            )
            end = start + (value.end() if value else 0)
        if _is_worth_masking(kind, name, text[start:end], whole):
            yield start, end, kind


def _is_worth_masking(kind: str, name: str, value: str, whole: bool) -> bool:
    if not value or not may_be_secret(value) or PSEUDONYM.search(value) or value[0] in "[{":
        return False
    if kind == "token":  # in prose or code, the word is as often a parser's or a currency's
        return " " not in value and (is_random(value) or ((whole or name.isupper()) and len(value) >= 8))
    if kind == "password":
        everyday = name.lower() in ("pass", "pin") and not whole and is_wordlike(value)
        return len(value) >= 4 and not everyday and not (name.lower() == "pwd" and value[0] in "/~")
    return kind not in _NAMES or (kind == "card" and value.isdigit()) or (whole and kind != "card")


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end, _ in _spans(text)]


def _spans(text: str) -> list[Span]:
    lower = text.lower()
    spans = [
        (start, end, pattern.kind)
        for pattern in patterns()
        if pattern.may_be_in(lower)
        for start, end, _ in pattern.find(text)
        if pattern.accepts(text[start:end]) and not PSEUDONYM.search(text[start:end])
    ]
    spans += named_in(text) if may_name_one(lower) else ()
    return spans


def masked(text: str) -> str:
    """The text with a pseudonym, such as [password-1], in the place of each secret."""
    spans = _spans(text)
    numbers: dict[str, dict[str, int]] = {}
    for start, end, kind in sorted(spans):
        known = numbers.setdefault(kind, {})
        known.setdefault(text[start:end], len(known) + 1)
    return spliced(text, [(start, end, f"[{kind}-{numbers[kind][text[start:end]]}]") for start, end, kind in spans])


def spliced(text: str, spans: Iterable[Span]) -> str:
    """The text with each span's pseudonym in its place. Of spans that overlap, the first and longest stands for all."""
    parts, done = [], 0
    for start, end, pseudonym in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            parts += [text[done:start], pseudonym]
        done = max(done, end)
    return "".join(parts) + text[done:]
