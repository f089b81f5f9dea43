"""The little grammar that a check needs: verbs, subjects, and questions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pairlens.text.english import English
from pairlens.text.language import Language
from pairlens.text.lexicon import PENN_TAGS, Form, Lexicon
from pairlens.text.sentences import has_stop, sentence_ends
from pairlens.text.tokens import plain_words, word_count, word_spans

_FINITE_VERBS = {PENN_TAGS.index(tag) for tag in ("MD", "VBD", "VBP", "VBZ")}
# A text of so few words is a fragment, and so is a somewhat longer one without a finite verb.
_ALWAYS_SHORT, _SHORT_WITHOUT_VERB = 3, 12
_SUBJECT_WORDS = 5
_SENTENCE_WORDS, _CLAUSE_WORDS = 3, 5
_GREETING = re.compile(rf"^(?:{English.GREETING})")


def _verb_at(forms: Sequence[Form], lexicon: Lexicon) -> int | None:
    """The first finite verb. The lexicon tags "costs" as a noun, and "opened" as a participle."""
    for at, form in enumerate(forms):
        if form.normal == "'s" and at and forms[at - 1].normal in lexicon.language.PRONOUNS:
            return at
        if not form.text.islower():
            continue
        tag = PENN_TAGS[form.penn]
        before = PENN_TAGS[forms[at - 1].penn] if at else ""
        after = PENN_TAGS[forms[at + 1].penn] if at + 1 < len(forms) else ""
        may_be_verb = any(lexicon.wordnet.classes[base] & 2 for base in form.bases)
        follows_subject = before.startswith(("NN", "PRP", "?")) and tag in ("NNS", "VBN")
        has_object = after in ("DT", "CD", "JJ", "IN", "?") and forms[at + 1].normal != "of"
        if form.penn in _FINITE_VERBS or (may_be_verb and follows_subject and has_object):
            return at
    return None


def has_finite_verb(words: str, lexicon: Lexicon) -> bool:
    """In a language without a tagger, this is a guess by length."""
    if not lexicon.language.has_grammar:
        return word_count(words) >= (_SENTENCE_WORDS if has_stop(words) else _CLAUSE_WORDS)
    return _verb_at(lexicon.forms(words), lexicon) is not None


def subject_of(words: str, lexicon: Lexicon) -> str:
    """What stands before the first finite verb, without adverbs such as "never" at its end."""
    forms = lexicon.forms(words)
    tags = [PENN_TAGS[form.penn] for form in forms]
    # After a plural, the verb has its base form.
    bare = (at for at, tag in enumerate(tags) if tag == "VB" and "NNS" in tags[:at])
    verb = _verb_at(forms, lexicon) or next(bare, 0)
    kept = [at for at, tag in enumerate(tags[:verb]) if not tag.startswith("RB")]
    return words[: word_spans(words)[kept[-1]][1]] if kept else ""


def is_fragment(words: str, lexicon: Lexicon) -> bool:
    """Such as "In 1932" or "Jane Austen", which assert nothing without a question."""
    count = word_count(words)
    if count <= _ALWAYS_SHORT and not has_stop(words):
        return True
    return count <= _SHORT_WITHOUT_VERB and not has_finite_verb(words, lexicon)


def refers_back(words: str, language: Language) -> bool:
    return re.split(r"\W", words, maxsplit=1)[0].lower() in language.BACK_REFERENCES


def with_antecedent(words: str, before: str, lexicon: Lexicon) -> str:
    """An opening "It" or "They" is replaced by the subject of the sentence before, if that fits."""
    pronoun, _, rest = words.partition(" ")
    forms = lexicon.forms(before)
    verb = _verb_at(forms, lexicon)
    if pronoun not in ("It", "They") or not verb or verb > _SUBJECT_WORDS:
        return words
    subject = forms[:verb]
    if any(form.function and form.key != "the" for form in subject) or not subject[-1].content:
        return words
    is_plural = PENN_TAGS[subject[-1].penn] in ("NNS", "NNPS")
    # "It is important to..." refers to nothing.
    is_empty = re.match(r"(?:is|was|\w+s) (?:\w+ ){1,3}(?:to|that)\b", rest)
    if is_plural != (pronoun == "They") or is_empty:
        return words
    return f"{before[: word_spans(before)[verb][0]]}{rest}"


def as_statement(question: str, lexicon: Lexicon) -> str:
    """What a yes affirms: "Is parking free?" becomes "parking is free." Else the question."""
    asked = question.rstrip("? ")
    verb, *rest = asked[max([0, *sentence_ends(asked, 0, len(asked))]) :].split() or [""]
    language = lexicon.language
    if not language.has_grammar:
        return re.sub(r"^¿|[吗嗎]?[ ?？؟]+$", "", question) + "."
    if verb.lower() not in language.AUXILIARIES or len(rest) < 2:
        return question
    # Who asks as "I" is "you" in the answer, and in most sources.
    verb, *rest = (language.AS_ANSWERED.get(word.lower(), word) for word in (verb, *rest))
    if verb.lower() in ("do", "does", "did"):
        return " ".join(rest) + "."
    tags, end = [PENN_TAGS[lexicon.form(word).penn] for word in rest], 1
    has_noun = rest[0].lower() in language.PRONOUNS - language.POSSESSIVE_DETERMINERS
    while not has_noun and end < len(rest) - 1:
        has_noun = tags[end - 1][:2] in ("NN", "?") or tags[:end] == ["VBG"]
        has_noun &= tags[end][:2] not in ("NN", "?") and rest[end] not in ("of", "and")
        end += not has_noun
    return " ".join([*rest[:end], verb.lower(), *rest[end:]]) + "."


def calls_false(words: str, lexicon: Lexicon) -> bool:
    """Whether this only says that something else is false, as "The following is a myth" does."""
    if word_count(words) > _SHORT_WITHOUT_VERB:
        return False
    forms, language = lexicon.forms(words), lexicon.language
    content = {form.key for form in forms if form.content}
    negated = any(form.normal == "not" for form in forms)
    affirming = content & {"true", "correct", "case"}
    denies = (
        bool(affirming) if negated else bool(content & language.FALSITY_WORDS) and not affirming
    )
    return denies and content <= language.FALSITY_WORDS | language.POINTING_WORDS


def is_substantial(text: str) -> bool:
    """Whether it has two words beyond a greeting and English function words."""
    words = plain_words(_GREETING.sub("", text.casefold()))
    return word_count(" ".join(word for word in words if word not in English.FUNCTION_WORDS)) > 1
