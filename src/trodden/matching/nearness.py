"""What the embeddings add: more synonyms, and a second opinion on which workflow is meant."""

import re
from collections.abc import Sequence

from trodden.matching import english
from trodden.matching.embeddings import Embedder
from trodden.matching.profile import Profile
from trodden.matching.sentence import parsed
from trodden.matching.thesaurus import alike
from trodden.text.wording import literal_text

NEAR = 0.7  # the cosine from which one word may stand for another
NEIGHBOURS = 3  # wordings by which a request's likeness to a workflow is judged


def likeness(embedder: Embedder, request: str, profile: Profile) -> float:
    said = embedder.vector(request)
    cosines = sorted(float(embedder.vector(literal_text(wording)) @ said) for wording in profile.workflow.wordings)
    return sum(cosines[-NEIGHBOURS:]) / len(cosines[-NEIGHBOURS:])


def synonyms(embedder: Embedder, request: str, profile: Profile, rivals: Sequence[Profile]) -> dict[str, str]:
    """For words that the app has never met, the workflow's own word that each stands for.

    Opposites lie close together too, so no word is placed that English or its prefix marks as a different deed.
    """
    known = {key: text for each in (*rivals, profile) for key, text in each.spellings.items()}
    found = {}
    for word in parsed(request):
        ordinary = word.is_filler or word.text in english.KNOWN or alike(word.root)
        if word.kind != "word" or ordinary or word.root in known or re.match("un|re|de|dis|non", word.text):
            continue
        said = embedder.vector(word.text)
        cosine, key = max(((float(embedder.vector(text) @ said), key) for key, text in known.items()), default=(0, ""))
        if cosine >= NEAR and key in profile.spellings:
            found[word.root] = key
    return found
