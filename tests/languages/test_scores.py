"""Scores, links and flags outside English. The texts are model-written."""

import numpy as np
import polars as pl
import pytest

import pairlens
from pairlens.evaluation import datasets
from pairlens.models.folder import find_model
from pairlens.recipes import router_of
from pairlens.training.fitting import similarities

# A language, a sentence, the same in other words, and another sentence.
SENTENCES = [
    ("de", "Ein Mann spielt Gitarre.", "Ein Mann spielt auf einer Gitarre.", "Die Börse fällt."),
    ("es", "El niño está comiendo pan.", "Un niño come pan.", "Mañana lloverá en la costa."),
    ("tr", "Bir kadın soğan doğruyor.", "Kadın bir soğanı doğruyor.", "Tren bugün çok gecikti."),
    ("ru", "Собака бежит по траве.", "По траве бежит собака.", "Министр ушёл в отставку."),
    ("ar", "رجل يعزف على الجيتار.", "الرجل يعزف الجيتار.", "ارتفعت أسعار النفط اليوم."),
    ("hi", "एक लड़की किताब पढ़ रही है।", "लड़की पुस्तक पढ़ रही है।", "कल दिल्ली में बारिश हुई।"),
    ("zh", "一个女孩正在梳头。", "一个女孩在梳她的头发。", "股市今天大幅下跌。"),
    (
        "ja",
        "男性がギターを弾いている。",
        "男の人がギターを演奏しています。",
        "明日は雨が降るでしょう。",
    ),
    ("th", "ผู้ชายกำลังเล่นกีตาร์", "ผู้ชายคนหนึ่งเล่นกีตาร์", "พรุ่งนี้ฝนจะตกหนัก"),
]
MIXED_ROWS = [
    ("The door is not open", "The door is open"),
    ("Der Zug kostet 3,50 Euro.", "Der Zug kostet 4 Euro."),
    ("", "Die Tür ist offen."),
    ("The door is open", "Die Tür ist offen und es zieht."),
    ("A dog barks", "A dog is barking"),
]


@pytest.mark.parametrize(("code", "text", "same", "other"), SENTENCES)
def test_a_paraphrase_scores_high_and_its_links_point_at_words(code, text, same, other):
    found = pairlens.compare(text, same)
    assert (found.language_a, found.language_b) == (code, code)
    assert found.similarity > 3.5 > 1.5 > pairlens.compare(text, other).similarity
    assert found.similarity == pairlens.compare(same, text).similarity
    assert pairlens.compare(text, text).similarity == 5
    assert sum(bool(link.a and link.b) for link in found.alignments) > 1
    for link in found.alignments:
        assert " ".join(text[slice(*span)] for span in link.a_spans) == link.a
        assert " ".join(same[slice(*span)] for span in link.b_spans) == link.b


@pytest.mark.slow
def test_scores_beat_the_encoders_cosine_in_ten_languages(shared):
    """With a lead under 0.02, a user would do as well with the bare encoder."""
    dev, model = datasets.in_languages(shared / "data", "stsb-multi/dev"), find_model("fast")
    pairs = [pair for first, own in enumerate(dev.values()) for pair in own[first::10]]
    scored = similarities(model, pairs, router_of(model))
    ours, cosine = (np.corrcoef(scored[n], scored["gold"])[0, 1] for n in ("similarity", "cosine"))
    assert ours >= cosine + 0.02


def test_a_translation_is_linked_word_by_word():
    found = pairlens.compare("Der große Hund schläft im Park.", "The big dog sleeps in the park.")
    assert (found.language_a, found.language_b) == ("de", "en") and found.similarity > 4
    assert {("Hund", "dog"), ("große", "big")} <= {(link.a, link.b) for link in found.alignments}


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("Le cafe\u0301 est ferme\u0301 ce soir.", "Le café est fermé ce soir."),
        ("ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ", "ذهب الولد إلى المدرسة"),
        ("יֵשׁ לִי כֶּלֶב גָּדוֹל", "יש לי כלב גדול"),
        ("BÜTÜN IŞIKLAR ŞİMDİ YANIYOR", "bütün ışıklar şimdi yanıyor"),
    ],
)
def test_two_spellings_of_one_text_are_the_same(a, b):
    assert pairlens.compare(a, b).similarity == 5


@pytest.mark.parametrize(
    ("a", "b", "languages"),
    [
        ("猫", "cat", ("zh", "en")),
        ("Guten Morgen", "Good morning", ("de", "en")),
        ("Das kostet 20 Euro.", "That costs 20 euros.", ("de", "en")),
        ("Ja.", "Der Versand ist kostenlos.", ("de", "de")),
        ("군구에는 Bucher, Calvertville, Goodwin이 있습니다.", "A town", ("ko", "en")),
        ("Rio de Janeiro", "São Paulo", ("en", "en")),
        ("Gabriel García Márquez", "Mario Vargas Llosa", ("en", "en")),
        (
            "Bayern München beat Borussia Mönchengladbach",
            "Borussia Mönchengladbach beat Bayern München",
            ("en", "en"),
        ),
    ],
)
def test_short_texts_and_names_get_their_languages(a, b, languages):
    found = pairlens.compare(a, b)
    assert (found.language_a, found.language_b) == languages


def test_a_new_order_is_not_called_a_match():
    found = pairlens.compare("Der Hund beißt den Mann.", "Der Mann beißt den Hund.")
    assert "another order" in found.explanation


def test_a_page_keeps_the_direction_of_arabic():
    html = pairlens.compare("iPhone 15 غير متوفر في المتجر", "الهاتف متوفر في المتجر")._repr_html_()
    assert html.count('<bdi dir="rtl">') == 2 and "“<bdi>" in html and "&lt;bdi" not in html


def test_a_negation_is_quoted_though_it_has_no_flag():
    found = pairlens.compare("Das Ventil ist nicht offen.", "Das Ventil ist offen.")
    assert found.flags == [] and "nicht" in found.explanation and found.similarity < 4


@pytest.mark.parametrize(
    ("a", "b", "differ"),
    [
        ("Die Flasche fasst 3,5 Liter.", "Die Flasche fasst 35 Liter.", True),
        ("Die Flasche fasst 3,5 Liter.", "Die Flasche fasst 3,50 Liter.", False),
        ("Die Flasche fasst 3,5 Liter.", "The bottle holds 3.5 litres of water.", False),
        ("Das Paket kostet 1.200 Euro.", "Das Paket kostet 1200 Euro.", False),
        ("Das Paket kostet 1.200 Euro.", "The parcel costs 1,200 euros.", False),
        ("Das Paket wiegt 1.200 kg.", "Das Paket wiegt 1,200 kg.", True),
        ("Le loyer est de 1 200,50 € par mois.", "Le loyer est de 1200,5 euros par mois.", False),
        ("Die Stadt hat 1,5 Millionen Einwohner.", "Die Stadt hat 1.500.000 Einwohner.", False),
        ("Die Fahrt dauert zwei Stunden.", "Die Fahrt dauert 120 Minuten.", False),
        ("Die Fahrt dauert zwei Stunden.", "Die Fahrt dauert zwei Minuten.", True),
        ("Nehmen Sie täglich 5 mg ein.", "Nehmen Sie täglich 5 g ein.", True),
        ("Tres perros corren por la playa.", "Dos perros corren por la playa.", True),
        ("Ein Hund läuft am Strand.", "Zwei Hunde laufen am Strand.", True),
        ("Il y a deux cent cinquante élèves.", "Il y a 250 élèves.", False),
        ("Wir treffen uns um 15:30 Uhr.", "Wir treffen uns um 15.30 Uhr.", False),
        ("Die Frist endet am 12.03.2024.", "Die Frist endet am 12. März 2024.", False),
        ("وصل ٣ طلاب إلى المدرسة.", "وصل 3 طلاب إلى المدرسة.", False),
        ("وصل ٣ طلاب إلى المدرسة.", "وصل ٥ طلاب إلى المدرسة.", True),
        ("这座城市有150万人。", "这座城市有1500000人。", False),
        ("三个孩子在踢球。", "两个孩子在踢球。", True),
        ("会議は３時に始まります。", "会議は5時に始まります。", True),
        ("会議は3月5日です。", "会議は5月3日です。", True),
        ("가격은 3만 5천 원입니다.", "가격은 35,000원입니다.", False),
        ("Der Zug fährt um 14.30 Uhr.", "The train leaves at 2:30 pm.", False),
        ("Take 5 μg daily.", "Take 5 mg daily.", True),
        ("이 책은 3만원입니다.", "이 책은 30000원입니다.", False),
    ],
)
def test_numbers_are_compared_by_their_values(a, b, differ):
    assert pairlens.compare(a, b).flags == pairlens.compare(b, a).flags == ["number"] * differ


@pytest.mark.parametrize("model", ["fast", "accurate"])
@pytest.mark.slow
def test_a_row_has_the_result_that_it_has_alone(model):
    scored = pairlens.score(pl.DataFrame(MIXED_ROWS, ["a", "b"], orient="row"), model=model)
    for row, pair in zip(scored.to_dicts(), MIXED_ROWS, strict=True):
        alone = pairlens.compare(*pair, model=model).to_dict()
        assert row == alone


def test_a_file_of_several_languages_reaches_sql_and_the_page(score, cli, here):
    pl.DataFrame(MIXED_ROWS, ["a", "b"], orient="row").write_csv("pairs.csv")
    assert score("pairs.csv", "--out", "page.html")["status"] == {"ok": 4, "empty": 1}
    db = pairlens.connect()
    assert db.sql("select language_a, language_b from scores order by row_no").fetchall() == [
        ("en", "en"), ("de", "de"), (None, None), ("en", "de"), ("en", "en"),
    ]  # fmt: skip
    assert ("door", "Tür") in db.sql("select a, b from word_alignments where row_no = 4").fetchall()
    assert "Tür" in (here / "page.html").read_text(encoding="utf-8")
    # One stage is made again from the stored tables of those before it.
    expected = db.sql("select similarity from scores order by row_no").fetchall()
    for path in here.glob("pairlens-data/stages/features/*"):
        path.unlink()
    for path in here.glob("pairlens-data/stages/score/*"):
        path.unlink()
    assert score("pairs.csv")["computed"] == 2
    assert db.sql("select similarity from scores order by row_no").fetchall() == expected
    refused = score("pairs.csv", "--english-only")["status"]
    assert refused == {"ok": 2, "empty": 1, "unsupported_language": 2}


def test_a_language_that_the_encoder_never_learnt_is_refused():
    found = pairlens.compare("ரயில் ஒரு மணி நேரம் தாமதமாக வந்தது", "The train was an hour late")
    assert found.status == "unsupported_language" and "'ta'" in found.explanation


@pytest.mark.slow
def test_without_its_network_a_foreign_row_is_refused_with_one_note(process, server, here):
    from huggingface_hub.constants import HF_HUB_CACHE

    english = "models--sentence-transformers--all-MiniLM-L6-v2"
    (here / "hub").mkdir()
    (here / "hub" / english).symlink_to(f"{HF_HUB_CACHE}/{english}")
    pl.DataFrame(MIXED_ROWS, ["a", "b"], orient="row").write_csv("pairs.csv")
    call = "score", "pairs.csv", "--json", "--shard-rows", 2
    offline = process(*call, HF_HUB_CACHE=here / "hub", HF_HUB_OFFLINE=1)
    assert offline.json["status"] == {"ok": 2, "empty": 1, "unsupported_language": 2}
    assert offline.err.count("Could not download") == 1
    assert process(*call).json["status"] == {"ok": 4, "empty": 1}
