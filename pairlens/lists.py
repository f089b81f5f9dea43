"""The Python API for lists: `match`, `dedupe`, and an `Index` that answers one text at a time."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from pairlens.api import (
    check_frame,
    check_text,
    in_python_terms,
    to_frame,
)
from pairlens.duplicates.candidates import Search
from pairlens.duplicates.items import Items, encoded
from pairlens.duplicates.templates import find_templates
from pairlens.duplicates.terms import SIZE
from pairlens.embedding import encoder
from pairlens.embedding.checkpoint import Checkpoint
from pairlens.errors import InputError
from pairlens.jobs.match import Matches
from pairlens.jobs.pairing import Lists, items_of, sentence_vectors, whole_items
from pairlens.jobs.runner import InMemory, model_for
from pairlens.options import Deduping, Matching, WithModel, takes
from pairlens.storage.index_file import read_index, write_index
from pairlens.storage.reading.arrow import open_frame
from pairlens.storage.reading.text_list import TextList, list_of, lists_of

if TYPE_CHECKING:
    import polars as pl


@in_python_terms()
@takes(Matching)
def match(frame: Any, other: Any = None, *, options: Matching) -> pl.DataFrame:
    """The similar pairs within a table, or each of its rows' best matches in the `other`."""
    return to_frame(_matches(frame, other, "match", options).table())


@in_python_terms()
@takes(Deduping, "a")
def dedupe(frame: Any, *, against: Any = None, options: Deduping) -> pl.DataFrame:
    """Every row of a table, with the row that it repeats; with `drop`, only the kept rows.

    With `against`, a second table, only the rows that repeat one of its rows count.
    """
    found = _matches(frame, against, "dedupe", Matching.among(vars(options))).duplicates
    assert found
    return to_frame(found.table(options.drop))


def _matches(frame: Any, other: Any, function: str, options: Matching) -> Matches:
    tables = []
    for given in [frame] if other is None else [frame, other]:
        check_frame(given, function)
        is_column = isinstance(given, list | tuple) or hasattr(given, "dtype")
        tables.append(
            open_frame(pa.table({"text": _texts(given, function)}) if is_column else given)
        )
    given, runner = lists_of(tables, options, list_of), InMemory(model_for(options))
    lists = Lists.prepared(given, runner, options.raw_text)
    matches = Matches(lists, runner, options, dedupe=function == "dedupe")
    notes = [
        f"{len(rows):,} rows were not compared, as {status}; the first is row {rows[0] + 1}."
        for items in lists.items
        for status, rows in items.left_out.items()
    ]
    for note in notes + (matches.duplicates.notes() if matches.duplicates else []):
        warnings.warn(note, stacklevel=5)
    return matches


def _texts(texts: Iterable[str | None], function: str = "Index") -> list[str]:
    if isinstance(texts, str | Path) or hasattr(texts, "columns"):
        raise InputError("Give a list of texts, or one column of a table, such as frame['title'].")
    found = [None if text != text else text for text in texts]  # pandas has NaN for a blank.
    for text in found:
        check_text(text, function, "match" if function == "Index" else function)
    return [text or "" for text in found]


def _listed(values: Any) -> Any:
    """One value as a list. Several, or None, stay as they are."""
    is_one = isinstance(values, str | bytes) or not isinstance(values, Iterable | None)
    return [values] if is_one else values


class _Contents(NamedTuple):
    """`add` replaces these whole, so other threads see all of an addition or none of it."""

    known: TextList
    items: Items
    search: Search
    # The search among multilingual vectors, once an English index has had a foreign query.
    across_languages: list[Search]

    def like_known(self, given: TextList) -> TextList:
        """With bodies just if the known texts have them."""
        if self.known.bodies is not None:
            return replace(given, bodies=given.bodies or [""] * len(given.texts))
        if given.bodies is not None:
            raise InputError("This index was made without also=, so it takes none.")
        return given


class Index:
    """Known texts, among which the nearest to a new one are found and scored.

    `ids` name the texts, and `also` gives each more text, such as a ticket's body.
    """

    FORMAT = 2
    _adding = Lock()  # Of the class, so that an index can be copied and pickled.

    def __init__(
        self,
        texts: Iterable[str | None] = (),
        *,
        ids: Iterable[object] | None = None,
        also: Iterable[str | None] | None = None,
        model: str | Path = "fast",
        workspace: str | Path | None = None,
        english_only: bool = False,
    ) -> None:
        self._model, self._model_name = (
            model_for(WithModel(model=model, workspace=workspace, english_only=english_only)),
            str(model),
        )
        given = self._list(texts, ids, also)
        self._templates = find_templates(whole_items(given))
        self._hold(given, self._prepared(given))

    def __len__(self) -> int:
        return len(self._contents.known.texts)

    @staticmethod
    def _list(
        texts: Iterable[str | None], ids: Iterable[object] | None, also: Iterable[str | None] | None
    ) -> TextList:
        ids, also = _listed(ids), _listed(also)
        titles, bodies = _texts(texts), None if also is None else _texts(also)
        names = (
            None
            if ids is None
            else [None if id_ is None or id_ != id_ else str(id_) for id_ in ids]
        )
        if any(own is not None and len(own) != len(titles) for own in (names, bodies)):
            raise InputError("ids= and also= need one value for each text.")
        return TextList("index", "text", [*titles], names, bodies)

    def _prepared(self, given: TextList, multilingual: bool = False) -> Items:
        items = items_of(given, self._templates, self._model)
        return self._encoded(items, multilingual or items.multilingual)

    def _encoded(self, items: Items, multilingual: bool) -> Items:
        return encoded(items, partial(sentence_vectors, InMemory(self._model)), multilingual)

    def _hold(self, known: TextList, items: Items) -> None:
        self._contents = _Contents(
            replace(known, bodies=known.bodies and []), items, Search(items), []
        )

    def _search_for(self, items: Items, contents: _Contents) -> Search:
        """Among the known texts, in the vector space of these items."""
        if items.multilingual == contents.items.multilingual:
            return contents.search
        if not contents.across_languages:
            contents.across_languages.append(Search(self._encoded(contents.items, True)))
        return contents.across_languages[0]

    def add(
        self,
        texts: str | Iterable[str | None],
        *,
        ids: Any = None,
        also: str | Iterable[str | None] | None = None,
    ) -> None:
        """Adds several texts, or one. Their rows follow those that are there."""
        given = self._list([texts] if isinstance(texts, str) else texts, ids, also)
        with self._adding:
            self._append(given)

    def _append(self, given: TextList) -> None:
        known = self._contents.known
        if known.texts or known.bodies is not None:
            given = self._contents.like_known(given)
        new, names = self._prepared(given, self._contents.items.multilingual), None
        old = self._search_for(new, self._contents).known
        if known.ids is not None or given.ids is not None:
            names = [id_ for own in (known, given) for id_ in own.ids or [None] * len(own.texts)]
        self._hold(replace(given, texts=known.texts + given.texts, ids=names), old.followed_by(new))

    def query(
        self, text: str, top: int = 3, *, also: str | None = None, min_similarity: float = 0
    ) -> pl.DataFrame:
        """The best matches, best first, with the columns of `match`. `row_b` counts from 1."""
        contents = self._contents
        given = contents.like_known(self._list([text], None, None if also is None else [also]))
        items = self._prepared(given, contents.items.multilingual)
        for status in items.left_out:
            warnings.warn(f"The text cannot be compared: it is {status}.", stacklevel=2)
        with in_python_terms():
            options = Matching(top=top, min_similarity=min_similarity)
        search = self._search_for(items, contents)
        lists = Lists([given, contents.known], [items, search.known], search, self._templates)
        found = Matches(lists, InMemory(self._model), options)
        return to_frame(found.table().drop_columns("row_a"))

    def save(self, path: str | Path) -> None:
        """Writes one Parquet file, which holds the texts."""
        known, items, *_ = self._contents
        counts, rows = items.counts, range(len(known.texts))
        place = {row: at for at, row in enumerate(items.distinct)}
        at = pa.array([place.get(row) for row in rows], pa.int64())
        columns = {
            "text": pa.array(known.texts, pa.string()),
            "scored": pa.array(items.texts, pa.string()),
            "first": pa.array(map(items.first.get, rows), pa.int64()),
            "vector": _vector_column(items),
            "terms": pa.LargeListArray.from_arrays(counts.indptr, counts.indices).take(at),
            "counts": pa.LargeListArray.from_arrays(counts.indptr, counts.data).take(at),
        } | ({} if known.ids is None else {"id": pa.array(known.ids, pa.string())})
        if items.starts is not None:
            columns["start"] = pa.array(items.starts, pa.string()).take(at)
        if items.english:
            columns["english_vector"] = _vector_column(items.english)
        about = {"format": self.FORMAT, "model": self._model_name}
        about |= {"encoder": self._encoder(items.multilingual), "multilingual": items.multilingual}
        about |= {"templates": sorted(self._templates), "bodies": known.bodies is not None}
        about |= {"english_encoder": self._encoder(False)}
        write_index(Path(path), columns, about)

    def _encoder(self, multilingual: bool) -> str:
        model = self._model.multilingual if multilingual else self._model
        return Checkpoint.read(model / encoder.PIN).repository

    @classmethod
    def load(
        cls,
        path: str | Path,
        *,
        model: str | Path | None = None,
        workspace: str | Path | None = None,
        english_only: bool = False,
    ) -> Index:
        """What `save` wrote, with the model that made it, or another that has its encoder."""
        try:
            table, about = read_index(Path(path))
            stored = None if about["format"] > cls.FORMAT else _stored(table, about)
        except Exception as error:
            raise InputError(
                f"{path} is missing, damaged or no saved Index. Save it again."
            ) from error
        if stored is None:
            raise InputError(f"The index in {path} has a newer format. Upgrade pairlens.")
        index = cls(model=model or about["model"], workspace=workspace, english_only=english_only)
        if index._encoder(about["multilingual"]) != about["encoder"]:
            raise InputError(
                f"The index in {path} needs a model with the encoder {about['encoder']}."
            )
        if (english := about.get("english_encoder")) not in (None, index._encoder(False)):
            raise InputError(f"The index in {path} needs a model with the encoder {english}.")
        if english_only and about["multilingual"]:
            raise InputError(f"The index in {path} holds other languages. Leave english_only out.")
        index._templates = set(about["templates"])
        index._hold(*stored)
        return index


def _vector_column(items: Items) -> pa.Array:
    """Null for all but the distinct rows."""
    place = {row: at for at, row in enumerate(items.distinct)}
    offsets = items.vectors.shape[1] * np.arange(len(place) + 1)
    vectors = pa.LargeListArray.from_arrays(offsets, pa.array(items.vectors.ravel()))
    return vectors.take(pa.array(map(place.get, range(len(items.texts))), pa.int64()))


def _with_english(items: Items, vectors: pa.Array) -> Items:
    """A row without an English vector is searched as a foreign one."""
    foreign = frozenset(row for row in items.distinct if not vectors[row].is_valid)
    english = items.without(foreign)
    shape = len(english.distinct), -1 if english.distinct else 1
    english = replace(english, vectors=vectors.flatten().to_numpy().reshape(shape))
    return replace(items, foreign=foreign, english=replace(english, multilingual=False))


def _stored(table: pa.Table, about: dict[str, Any]) -> tuple[TextList, Items]:
    """What `Index.save` made this table of."""
    first = {row: n for row, n in enumerate(table["first"].to_pylist()) if n is not None}
    distinct = [row for row, n in first.items() if row == n]
    vectors, terms, counts = (
        table[name].combine_chunks().drop_null() for name in ("vector", "terms", "counts")
    )
    parts = counts.flatten().to_numpy(), terms.flatten().to_numpy(), terms.offsets.to_numpy()
    items = Items(
        table["scored"].to_pylist(),
        first,
        distinct,
        {},
        vectors.flatten().to_numpy().reshape(len(distinct), -1 if distinct else 1),
        sparse.csr_array(parts, shape=(len(distinct), SIZE), copy=True),
        table["start"].take(distinct or pa.array([], pa.int64())).to_pylist()
        if about["bodies"]
        else None,
        about["multilingual"],
    )
    if items.multilingual:
        items = _with_english(items, table["english_vector"].combine_chunks())
    ids = table["id"].to_pylist() if "id" in table.column_names else None
    bodies: list[str] | None = [] if about["bodies"] else None
    return TextList("index", "text", table["text"].to_pylist(), ids, bodies), items
