"""What a secret looks like, and what it is called."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from trodden.core.settings.reading import PrivacySettings
from trodden.text.values import DATE


class Pattern(NamedTuple):
    kind: str
    needles: tuple[str, ...]  # the lower-case text must hold one of these, which is far quicker to see
    regex: re.Pattern[str]  # its last group that matched, or all of it, is the value
    accepts: Callable[[str], bool] = bool


_PASSWORD = r"pass(?:word|wd|phrase|code|wort)|пароль|паролем|contraseña|mot de passe"
_PASSWORD_NEEDLES = ("passw", "passphrase", "passcode", "парол", "contraseña", "mot de passe")
_TOKEN = r"(?:api|access|secret|private|auth|signing|license|account)[_ -]?key|secret|token|signature|credential"
_EQUALS = r"""\\?["']? ?[:=] ?"""
_IS = r"(?: for [^\s\0]{1,64})? is:? "
_QUOTED = r"""\\?"([^"\\\n\0]{1,200})\\?"|'([^'\n\0]{1,200})'|[“«`]([^”»`\n\0]{1,200})[”»`]"""
_BARE = r"""([^\s\0"'`&<>(){}\[\]]{0,200}[^\s\0"'`&<>(){}\[\].,;:?\\])(?=[.,;:?\\]*(?:[\s\0"'`&<>)}\]]|$))"""
_NO_SECRET = re.compile(
    r"str(ing)?|none|null|true|false|bool(ean)?|required|optional|(in)?(correct|valid)|wrong|expired|missing|empty|"
    r"not|too|the|now|still|being|must|please|reset|changed|updated|set|weak|strong|needed|yes|no|"
    r"[*•x.]+|(?-i:\$\{?[A-Z_]+\}?)|<[\w -]+>",
    re.IGNORECASE,
)
_PREFIXED = {
    "sk-": r"sk-[\w-]{20,}",
    "k_live_": r"[sr]k_live_\w{10,}",
    "k_test_": r"[sr]k_test_\w{10,}",
    "whsec_": r"whsec_\w{16,}",
    **{f"gh{letter}_": rf"gh{letter}_\w{{20,}}" for letter in "pousr"},
    "github_pat_": r"github_pat_\w{20,}",
    "glpat-": r"glpat-[\w-]{20,}",
    "xox": r"xox[abeprs]-[\w-]{10,}",
    "akia": r"AKIA[A-Z0-9]{16}\b",
    "asia": r"ASIA[A-Z0-9]{16}\b",
    "aiza": r"AIza[\w-]{30,}",
    "ya29.": r"ya29\.[\w-]{20,}",
    "hf_": r"hf_[A-Za-z0-9]{30,}",
    "npm_": r"npm_[A-Za-z0-9]{30,}",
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
    return 8 <= sum(map(str.isdigit, text)) <= 15


def _cued(kind: str, needles: tuple[str, ...], regex: str, accepts: Callable[[str], bool] = may_be_secret) -> Pattern:
    return Pattern(kind, needles, re.compile(regex, re.IGNORECASE), accepts)


_SECRETS = (
    _cued(
        "key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,9}-----[^\0]*?(?:-----END[A-Z ]+-----|(?=\0)|$)",
    ),
    Pattern("token", tuple(_PREFIXED), re.compile(rf"(?<![\w-])(?:{'|'.join(_PREFIXED.values())})")),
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
    _cued("password", _PASSWORD_NEEDLES, rf"(?:{_PASSWORD})(?:{_EQUALS}|{_IS}|(?: to| as)? )(?:{_QUOTED})"),
    _cued("password", _PASSWORD_NEEDLES, rf"(?:(?:{_PASSWORD})(?: ?[:=] ?|{_IS})|--password ){_BARE}"),
    _cued(
        "password",
        _PASSWORD_NEEDLES,
        rf"(?:{_PASSWORD})(?: to| as)? {_BARE}",
        _is_odd,
    ),
    _cued("card", ("cvv", "cvc", "security code"), r"\b(?:cv[vc]2?|security code)(?: is)?[\"':= ]{1,4}(\d{3,4})\b"),
    Pattern(
        "card",
        ("",),
        re.compile(
            r"[2-6](?<![\w./-].)\d{3}(?:\d{10,15}|[ -]\d{4}[ -]\d{4}[ -]\d{4}|[ -]\d{6}[ -]\d{4,5})(?!\w|[.-]\d)"
        ),
        is_card,
    ),
)
_EMAIL = Pattern("email", ("@",), re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}"))
_PHONE = Pattern(
    "phone",
    ("",),
    re.compile(
        r"(?<![\w+.:-])(?:\+\d{1,3}(?:[ .-]?\(\d{1,5}\))?(?:[ .-]?\d){6,12}"
        r"|(?:[18][ .-]?)?\(\d{2,5}\)[ .-]?\d{3,4}(?:[ .-]?\d{2}){2}"
        r"|(?:1[ .-])?\d{3}[ .-]\d{3}[ .-]\d{4}|0\d{2,4} \d{3,4} ?\d{3,4}|0\d(?:[ .]\d\d){4})(?!\w|[.-]\d)"
    ),
    _is_phone,
)


def patterns(privacy: PrivacySettings) -> tuple[Pattern, ...]:
    return _SECRETS + (_EMAIL,) * privacy.emails + (_PHONE,) * privacy.phones


_NAMES = {
    "password": rf"(.*_)?({_PASSWORD.replace(' ', '_')}|pwd)"
    r"(_?(\d|confirm\w*|again|repeat|hash|input|field|textbox))?"
    r"|\w*password|(user_)?pass|((card|user|new|old)_)?pin(_number)?|otp(_code)?",
    "token": r"(.*_)?((api|access|secret|private|auth|signing)_?key|secret|authorization|cookies?)"
    r"|(?!.*(page|next|cursor|continuation|sync|idempotency))(.*_)?(access|auth|api)?token",
    "card": r"(.*_)?((credit_?)?card_?(number|num|no)|cc_?(number|num)|cv[vc]2?|card_security_code)",
    "email": r"(.*_)?e_?mail(_address)?",
    "phone": r"(.*_)?((tele|cell_?)?phone|mobile|tel|fax)(_?(number|no))?",
}


def _snake(name: str) -> str:
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()


@lru_cache(maxsize=4096)
def kind_named(name: str, fields: tuple[str, ...], emails: bool, phones: bool) -> str | None:
    """What a member, an argument or an input of this name holds, if that must be masked."""
    if len(name) > 100:
        return None
    words = _snake(name)
    for field in fields:
        if fnmatchcase(name.lower(), field.lower()) or words == _snake(field):
            return re.sub(r"[^a-z]+", "_", _snake(field)).strip("_") or "field"
    kind = next((kind for kind, regex in _NAMES.items() if re.fullmatch(regex, words)), None)
    return None if (kind == "email" and not emails) or (kind == "phone" and not phones) else kind
