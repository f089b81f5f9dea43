"""An `Index` under threads, odd arguments and damage."""

import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pairlens

RELEASED = Path(__file__).parents[1] / "releases" / "index-1.parquet"


def test_threads_lose_nothing(here):
    index = pairlens.Index(["The printer jams"], ids=["first"])

    def work(thread):
        for number in range(10):
            index.add(f"Order {thread}{number} is late", ids=f"{thread}{number}")
            if number % 5 == 0:
                assert index.query("The printer jams", top=1)["id_b"][0] == "first"
                index.save(f"{thread}.index")
                assert len(pairlens.Index.load(f"{thread}.index")) > number + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(1, 5)))
    found = index.query("The order is late", top=41)
    assert len(index) == len(found) == 41
    assert all(id_ in text or id_ == "first" for id_, text in found["id_b", "b"].rows())


def test_an_empty_index_keeps_also(here):
    pairlens.Index([], also=[]).save("empty.index")
    for index in (pairlens.Index([], also=[]), pairlens.Index.load("empty.index")):
        index.add("The printer jams")
        index.add("Upload fails", also="The tax form is rejected")
        assert index.query("Upload fails", also="It rejects my tax form")["row_b"][0] == 2


@pytest.mark.parametrize("ids", ["T-9", ["T-9"], ("T-9",), {"T-9"}])
def test_one_text_takes_its_id_in_any_container(ids):
    index = pairlens.Index()
    index.add("The printer jams", ids=ids)
    assert index.query("The printer jams")["id_b"].to_list() == ["T-9"]


def held(index):
    known, items, *_ = index._contents
    arrays = items.vectors.tolist(), items.counts.indices.tolist(), items.counts.data.tolist()
    return known, items.texts, items.first, arrays, index._templates


@pytest.mark.parametrize("saved_again", [False, True])
@pytest.mark.slow
def test_a_flipped_bit_gives_the_message_or_the_right_content(here, saved_again):
    index, path = pairlens.Index.load(RELEASED), Path("known.index")
    index.save(path)
    content, chance = (path if saved_again else RELEASED).read_bytes(), random.Random(0)
    refused = 0
    for at in chance.sample(range(len(content)), 1500):
        damaged = bytearray(content)
        damaged[at] ^= 1 << chance.randrange(8)
        path.write_bytes(damaged)
        try:
            loaded = pairlens.Index.load(path)
        except ValueError as error:
            assert "damaged" in str(error), at
            refused += 1
        else:
            assert held(loaded) == held(index), at
    assert refused > 750


@pytest.mark.parametrize("function", ["dedupe", "match"])
def test_a_wrong_item_names_the_function_that_was_called(function):
    with pytest.raises(ValueError, match=f"^{function} takes texts, not int"):
        getattr(pairlens, function)(["a b", 3])
