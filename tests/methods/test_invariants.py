"""Identity, symmetry and independence of neighbours, over made-up and awkward texts."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

import pairlens

WORDS = (
    "the a A not no never and or from to by in on is was can't isn’t dog cat tenant landlord Oslo "
    "Lima Tuesday paid opens closed rose fell red big 5 five 2.5 $1,200 % , . ? café 😢 <b> it"
).split()
MIRROR = {"SPE1": "SPE2", "SPE2": "SPE1"}

sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=14).map(" ".join)
texts = st.one_of(sentences, sentences, st.text(max_size=20))
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


@st.composite
def pairs(draw):
    """Often nearly the same text twice, so that links and flags arise."""
    a = draw(texts)
    edited = draw(st.permutations([*a.split(), draw(st.sampled_from(WORDS))]))
    return a, draw(st.one_of(texts, st.just(" ".join(edited))))


def links(result):
    return sorted((x.a_spans, x.b_spans, x.relation, x.strength) for x in result.alignments)


@seeded
@given(texts)
def test_a_text_scores_5_against_itself(text):
    result = pairlens.compare(text, text)
    if result.status == "ok":
        assert (result.similarity, result.coverage_a, result.flags) == (5, 1, [])
        assert all(x.relation == "EQUI" and x.a_spans == x.b_spans for x in result.alignments)
    else:
        assert result.similarity is None


@seeded
@given(pairs())
def test_swapping_the_sides_mirrors_the_result(pair):
    there, back = pairlens.compare(*pair), pairlens.compare(*pair[::-1])
    assert (there.similarity, there.flags) == (back.similarity, back.flags)
    assert (there.coverage_a, there.coverage_b) == (back.coverage_b, back.coverage_a)
    assert links(there) == sorted((b, a, MIRROR.get(r, r), s) for a, b, r, s in links(back))


@seeded
@given(pairs())
def test_spans_quote_the_text_once_and_flags_break_equivalence(pair):
    result = pairlens.compare(*pair)
    for side, text in zip("ab", pair, strict=True):
        covered = []
        for link in result.alignments:
            spans = getattr(link, f"{side}_spans")
            assert getattr(link, side) == " ".join(text[start:end] for start, end in spans)
            covered += [n for start, end in spans for n in range(start, end)]
        assert len(covered) == len(set(covered))
    if result.flags:
        assert result.explanation.startswith(tuple(result.flags))
        assert any(link.relation in ("OPPO", "SIMI", "REL") for link in result.alignments)


@settings(seeded, max_examples=10)
@given(st.lists(pairs(), min_size=8, max_size=30))
def test_a_result_does_not_depend_on_its_neighbours(rows):
    def scored(some):
        frame = pl.DataFrame(some, schema=["a", "b"], orient="row")
        return pairlens.score(frame, "a", "b").to_dicts()

    assert scored(rows)[:6] == [scored([row])[0] for row in rows[:6]]


def test_letter_case_does_not_turn_a_name_into_a_typo():
    for text in ("Halden Freight Inc.", "the watter is warm", "Paramore formed in 2004"):
        for other in (text.upper(), text.lower(), text.title()):
            result = pairlens.compare(text, other)
            assert (result.similarity, result.flags) == (5, []), other
