"""What can be said of a word on its own. The word lists come with TextBlob and LemmInflect: nothing is downloaded."""

from functools import lru_cache
from typing import NamedTuple

from lemminflect import getAllLemmas
from textblob.en import parser


def wordset(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Prepositions of several words, whose middle word names no thing.
COMPOUNDS = tuple(
    tuple(phrase.split())
    for phrase in (
        *("in front of", "on top of", "in back of", "in the middle of", "in the midst of", "to the left of"),
        *("to the right of", "next to", "close to", "out of", "off of", "inside of", "outside of", "ahead of"),
        *("in front", "on top"),
    )
)
_CLOSED = {
    "DET": "a an the this these those his her its their my your our each every some any no both all another several",
    "NUM": "one two three four five six seven eight nine ten many few",
    "PRON": "he she it they them him i we you me us who which that what there himself herself itself themselves",
    "AUX": "is are was were be been being am 're 've 'll can could will would may might must should",
    "CONJ": "and or but while whilst as when where because so if than then whose",
    "OF": "of",
    "ADV": "not very together too also just almost nearly still alone here somewhere",
    "PREP": "about above across after against along alongside amid amidst among amongst around at atop away before "
    "behind below beneath beside besides between beyond by down during for from in inside into like near off on onto "
    "out outside over past through throughout thru to toward towards under underneath up upon with within without",
}
CLOSED = {word: tag for tag, text in _CLOSED.items() for word in text.split()}
_COARSE = {"NN": "NOUN", "JJ": "ADJ", "VB": "VERB", "RB": "ADV", "CD": "NUM"}
# The lexicon was counted on newspapers. In captions these are more often verbs than nouns...
_ACTIONS = wordset(
    "balance bite catch chase climb crouch dance dive drink fight float gather hug hike jog jump kick kiss laugh leap "
    "lean lick look march paddle perform play point pose practice race reach relax rest ride run shake sit skate "
    "sleep smile splash stand stare surf swim talk throw travel use wait walk watch wear work wrestle"
)
# ...and these more often nouns than anything else.
_THINGS = wordset(
    "awning bed building ceiling clothing dress evening female ground individual landing leaves lighting male opening "
    "outing parking railing rose saw scaffolding seating setting shed sled string surroundings t-shirt t-shirts "
    "thought top wedding"
)


class Entry(NamedTuple):
    tag: str  # its most common part of speech
    form: str | None  # if it can be a verb: "base", "s", "ing" or "ed"
    plural: bool  # if read as a noun


@lru_cache(maxsize=1 << 16)
def lookup(word: str) -> Entry:
    if word in CLOSED or word == "'s":
        return Entry(CLOSED.get(word, "DET"), None, False)
    if not any(character.isalnum() for character in word):
        return Entry("PUNCT", None, False)
    penn = parser.find_tags([word])[0][1]
    tag = _COARSE.get(penn[:2], "NOUN")
    known = getAllLemmas(word)
    verb = known.get("VERB", (None,))[0]
    form = None
    if verb == word:
        form = "base"
    elif verb or (not known and "-" not in word and word.endswith(("ing", "ed"))):
        form = "ing" if word.endswith("ing") else "s" if word.endswith("s") else "ed"
    if word in _THINGS:
        tag, form = "NOUN", form if word.endswith(("ing", "s")) else None
    elif verb in _ACTIONS or (form == "ing" and tag == "NOUN"):
        tag = "VERB"
    elif tag == "VERB" and not form:
        tag = "NOUN"
    plural = (word.endswith("s") and not word.endswith("ss")) or penn == "NNS"
    return Entry(tag, form, plural)
