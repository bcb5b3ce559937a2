"""Parts of speech for captions.

A general tagger has seen few sentences like "a man skis past two dogs", and reads half of their verbs as nouns. This
one starts from each word's most common tag, and decides noun against verb from the neighbours and from agreement.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from wsgic_lib.text.lexicon import COMPOUNDS, Entry, lookup, wordset

_END = Entry("PUNCT", None, False)
_OPEN = ("NOUN", "ADJ", "VERB", "ADV")
_STANDS_ALONE = wordset("another other others one two three four five both all each")  # "while another watches"
_GROUPS = wordset("group couple pair crowd family team bunch")
_BEFORE_INFINITIVE = wordset("about ready trying tries try attempting attempts prepares preparing waiting appears how")
_NO_OBJECT = wordset("that who which both all")
_HAVE_DO = wordset("has have had does do")


@dataclass
class _Clause:
    """What has been read since the last "while", "as" or "who"."""

    plural: bool | None = None  # of the subject; None until it has ended
    finite: bool = False  # has had its "runs" or "is"
    last_form: str | None = None  # of its latest verb
    opener: str = ""  # first word of the current noun phrase


def tag(words: Sequence[str]) -> list[str]:
    """A tag for each lower-case token: NOUN, VERB, ADJ, ADV, PREP, OF, TO, DET, NUM, PRON, AUX, CONJ or PUNCT."""
    entries = _entries(words)
    tags: list[str] = []
    clause = _Clause()
    for i, (word, entry) in enumerate(zip(words, entries, strict=False)):
        j = next((j for j in range(i - 1, -1, -1) if tags[j] != "ADV"), None)  # adverbs change nothing
        before, before_word = ("CONJ", "") if j is None else (tags[j], words[j])
        after = entries[i + 1]
        tags.append(entry.tag)
        if word == "to" and _is_infinitive(before_word, after, entries[i + 2]) and words[i - 1] != "next":
            tags[i] = "TO"
        elif word in _HAVE_DO:
            tags[i] = "AUX" if after.form == "ed" and entries[i + 2].tag != "NOUN" else "VERB"
        elif word == "'s" and before == "PRON":
            tags[i] = "AUX"
        elif word == "back" and before in ("DET", "PREP"):
            tags[i] = "NOUN"
        elif word == "can" and before in ("DET", "ADJ", "NOUN") and after.tag != "AUX":
            tags[i] = "NOUN"  # "a trash can"
        elif entry.tag == "PREP" and before == "DET" and before_word not in _STANDS_ALONE | {"her"}:
            tags[i] = "ADJ"  # "an outside table"
        elif entry.form:
            has_object = after.tag in ("DET", "PRON", "NUM") and words[i + 1] not in _NO_OBJECT
            if _is_verb(entry, before, before_word, after, has_object, clause):
                tags[i] = "VERB"
            elif entry.tag == "VERB":
                tags[i] = "ADJ" if entry.form in ("ing", "ed") and after.tag in _OPEN else "NOUN"
        _advance(clause, word, entry, tags[i], before, before_word)
    return tags


def _entries(words: Sequence[str]) -> list[Entry]:
    """Each word's entry, with compounds marked as prepositions, and two ends of sentence to look ahead to."""
    entries = [*map(lookup, words), _END, _END]
    for i, word in enumerate(words):
        for compound in COMPOUNDS:
            if word == compound[0] and tuple(words[i : i + len(compound)]) == compound:
                entries[i : i + len(compound)] = [lookup("in")] * len(compound)
                break
    return entries


def _is_infinitive(before_word: str, verb: Entry, after: Entry) -> bool:
    likely = verb.tag == "VERB" or after.tag in ("DET", "PRON") or before_word in _BEFORE_INFINITIVE
    return verb == lookup("be") or (verb.form == "base" and likely)


def _is_verb(word: Entry, before: str, before_word: str, after: Entry, has_object: bool, clause: _Clause) -> bool:
    usually = word.tag == "VERB"
    modifies = after.tag in ("NOUN", "ADJ")
    if before == "TO":
        return True
    if before == "AUX":
        return word.form in ("ing", "ed") and (usually or not modifies)
    if before_word in _STANDS_ALONE:
        return has_object or (usually and after.tag != "NOUN" and word.form != "ed") or word == lookup("wearing")
    if before in ("DET", "NUM", "OF"):
        return False
    if before == "PREP":  # "after catching a ball", "jumps up catching it"
        return word.form == "ing" and usually and not modifies
    if before == "VERB":  # "stands holding a cup", "gets thrown"
        return word.form in ("ing", "ed") and usually and (after.tag != "NOUN" and (word.form == "ing" or not modifies))
    if before in ("CONJ", "PUNCT"):
        if word.form == "ing":
            return has_object or (
                usually and (after.tag != "NOUN" or clause.last_form == "ing" or before_word != "and")
            )
        if word.form == "ed":
            return usually and not modifies
        agrees = word.form == clause.last_form or (before == "PUNCT" and not clause.finite)
        return agrees and (usually or has_object)
    if before == "PRON":
        return usually or before_word in ("he", "she", "they", "who", "that", "which")
    if before == "ADJ" and (clause.opener in ("a", "an", "the") or word.form == "base") and not has_object:
        return False  # "a long jump", where "a girl in red jumps" has no article
    # After a noun: is this the next noun of a compound, or the verb?
    if word.form == "ing":
        return has_object or (usually and not (before == "ADJ" and after.tag == "NOUN"))
    if word.form == "ed":
        return not modifies
    if after.tag in ("AUX", "OF") or (
        after.form == "s" and after.tag == "VERB" and word.form == "base" and not usually
    ):
        return False
    plural = lookup(before_word).plural
    subject_plural = plural if clause.plural is None else clause.plural
    if word.form == "s":
        needs_singular = clause.opener in ("a", "an", "one", "another") and before == "NOUN"  # "a man skis"
        if clause.finite or (subject_plural and not needs_singular):
            return usually and (has_object or needs_singular)
        return usually or has_object or (needs_singular and after.tag != "VERB") or (plural and after.tag == "PREP")
    if clause.finite:
        return usually and plural
    if plural:
        return usually or clause.plural is None or has_object
    return subject_plural and (usually or has_object) and not (after.tag == "VERB" and after.form == "base")


def _advance(clause: _Clause, word: str, entry: Entry, tag: str, before: str, before_word: str) -> None:
    if word in ("while", "whilst", "as", "when", "where", "who", "that", "which", ".", ";"):
        vars(clause).update(vars(_Clause()))
        return
    if tag in ("DET", "NUM") or before not in ("DET", "NUM", "ADJ", "NOUN", "PUNCT"):
        clause.opener = word
    if before_word == "and" and tag in ("DET", "NUM", "NOUN") and clause.finite:
        clause.finite, clause.plural = tag == "NOUN", None  # perhaps a new clause: "and a dog runs"
    elif before_word == "and" and not clause.last_form and (tag in ("DET", "NUM") or clause.plural is None):
        clause.plural = clause.plural or tag != "ADJ"  # "a man and a woman walk", but "a black and white dog"
    if clause.plural is None and before == "NOUN" and tag not in ("NOUN", "CONJ"):
        clause.plural = lookup(before_word).plural or before_word in _GROUPS
    if tag == "VERB":
        clause.last_form = entry.form
    if tag == "AUX" or (tag == "VERB" and entry.form in ("s", "base") and before != "TO"):
        clause.finite = True
