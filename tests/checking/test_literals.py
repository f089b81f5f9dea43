"""Commands, names in code and addresses must be in the sources or the question."""

import base64
from pathlib import Path
from random import Random

import pytest

import pairlens
from pairlens.checking.derivation.code import from_literals
from pairlens.checking.derivation.given import Claim, Outcome, Sources
from pairlens.text.doc import Doc
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.outline import parse
from pairlens.text.statement import Layout

MANUAL = """To halt a job, run `shipit job pause NAME`. To delete one, run `shipit job drop NAME`.
`shipit sync --dry-run` shows what would change. `shipit logs --follow` streams the output.
Install it with `pip install shipit-cli`, and put your token in SHIPIT_TOKEN.
Settings are in ~/.shipit/main.toml, where `retry_limit` caps the attempts and `port` is 8080.
In Python, use `Client(timeout_seconds=30)` and then `client.submit(path)`.
The API is at https://api.example.com/v2. POST /jobs/{id}/wake resumes a job.
Reset your password on [the account page](https://www.example.com/account/reset/).
Write to desk@example.com about ticket A1042."""
KEY = base64.b64encode(Random(0).randbytes(300)).decode()


@pytest.fixture(scope="module")
def lexicon():
    return EnglishLexicon(Path(pairlens.__file__).parent / "models/shipped/fast")


@pytest.fixture
def derive(lexicon):
    def derive(answer, question="", source=MANUAL):
        words = " ".join(own.words for own in parse(answer))
        claim = Claim(answer, words, "", question, lexicon.language)
        return from_literals(claim, Sources((source,), {source: parse(source)}, lexicon))

    return derive


def faults(found):
    return [own for own in found if own.outcome in (Outcome.REFUTES, Outcome.DOUBTS)]


def script(lines):
    return "".join(f"step_{n} = client.submit('part {n} of the job')\n" for n in range(lines))


@pytest.mark.parametrize(
    ("frame", "right", "wrong"),
    [
        ("Run `shipit job {} NAME`.", "pause", "stop"),
        ("```sh\n$ shipit sync {}\n```", "--dry-run", "--preview"),
        ("Add {} to see the changes.", "--dry-run", "--dry"),
        ("```\ncd app && pip install -U {}\n```", "shipit-cli", "shipit-sdk"),
        ("```bash\nexport {}=<your token>\n```", "SHIPIT_TOKEN", "SHIPIT_KEY"),
        ("```toml\n{} = 1\n```", "retry_limit", "retries"),
        ("Use `Client({}=30)`.", "timeout_seconds", "timeout"),
        ("```python\nc = Client()\nfor f in files:\n    print(c.{}(f))\n```", "submit", "upload"),
        ("Edit {}.", "~/.shipit/main.toml", "~/.shipit/config.toml"),
        ("See [here]({}).", "http://example.com/account/reset", "https://example.com/account/new"),
        ("Go to {}.", "example.com/account/reset", "example.net/account/reset"),
        ("Send `POST {}`.", "/v2/jobs/j_77/wake", "/v2/jobs/j_77/resume"),
        (
            "```sh\ncurl -X POST -H 'Accept: text/plain' {}\n```",
            "https://api.example.com/v2/jobs/j_77/wake",
            "https://api.example.com/v3/jobs/j_77/wake",
        ),
        ("Write to {}.", "desk@example.com", "help@example.com"),
        ("Your ticket is {}.", "A1042", "A1024"),
        ("Your order is {}.", "ZX-9001", "ZX-9010"),
    ],
)
def test_an_invented_literal_is_refuted(derive, frame, right, wrong):
    question = "It is about j_77, of order ZX-9001."
    assert faults(derive(frame.format(right), question)) == []
    (fault,) = faults(derive(frame.format(wrong), question))
    assert (fault.outcome, fault.about) == (Outcome.REFUTES, (wrong,))


def test_the_nearest_literal_is_shown(derive):
    (fault,) = faults(derive("Run `shipit sync --dryrun`."))
    assert fault.shown == "--dryrun is not in the sources; nearest: --dry-run"


@pytest.mark.parametrize(
    ("answer", "about"),
    [
        ("Run `shipit sync --follow`.", "--follow"),
        ("Run `shipit job sync`.", "sync"),
        ("To halt a job, run `shipit job drop NAME`.", "drop"),
        ("```\npip install shipit\n```", "shipit"),
        ("```toml\nport = 8081\n```", "8081"),
    ],
)
def test_what_belongs_elsewhere_is_doubted(derive, answer, about):
    assert (Outcome.DOUBTS, (about,)) in [(own.outcome, own.about) for own in derive(answer)]


@pytest.mark.parametrize(
    "answer",
    [
        "Run `shipit job pause nightly`.",
        "Run `shipit job pause <job>` or `shipit job pause my-job`.",
        "```python\nimport os\ndef send(path):\n  Client().submit(os.path.abspath(path))\n```",
        "```python\nr = requests.get(url, verify=False)\nr.raise_for_status()\ntime.sleep(5)\n```",
        "```js\nconst r = await fetch(url, {\n  method: 'POST',\n});\nconsole.log(r.ok);\n```",
        "```console\n$ shipit job pause --help\nusage printed here\n```",
        "It is open 24/7 and/or by appointment, e.g. in FY2024 -- for USD500.",
    ],
)
def test_the_users_values_and_plain_syntax_are_fine(derive, answer):
    assert faults(derive(answer, "How do I halt nightly?")) == []


def test_numbers_in_a_literal_are_settled(derive):
    found = derive("Set `port = 8080`, and wait 45 seconds.")
    assert {words for own in found for words in own.about} == {"8080"}


def test_a_copied_block_proves(derive):
    source = f"Run this:\n\n```python\n{script(500)}```"
    (found,) = derive(f"```python\n{script(500).replace(' = ', '=')}```", source=source)
    assert found.outcome is Outcome.PROVES
    changed = script(500).replace("step_400 = client.submit", "step_400 = client.send")
    (fault,) = faults(derive(f"```python\n{changed}```", source=source))
    assert fault.about == ("send",)


def test_one_copied_line_proves_only_if_it_is_the_one_asked_for(derive):
    def proves(command):
        found = derive(f"```sh\nshipit job {command} NAME\n```", "How do I halt a job?")
        return Outcome.PROVES in [own.outcome for own in found]

    assert proves("pause") and not proves("drop")


@pytest.mark.parametrize("twin", [KEY.swapcase(), KEY[:-4], f"{KEY[:200]}x{KEY[200:]}"], ids=len)
def test_a_long_word_needs_its_copy(derive, twin):
    source = f"The key is {KEY}."
    assert faults(derive(source, source=source)) == []
    (fault,) = faults(derive(f"The key is {twin}.", source=source))
    assert (fault.outcome, fault.about) == (Outcome.REFUTES, (twin,))


def test_a_long_word_may_be_part_of_an_address(derive):
    source = f"Get it from https://example.com/files/{'a1' * 50}?sig={'b2' * 50} today."
    assert faults(derive(source, source=source)) == []
    assert faults(derive(source.replace("b2 ", "b3 "), source=source))


def test_the_annotated_text_has_literals(lexicon):
    doc = Doc.of("Pass --force, or write to desk@example.com.", lexicon)
    assert [doc.given[own.start : own.end] for own in doc.literals] == [
        "--force",
        "desk@example.com",
    ]


@pytest.mark.parametrize(
    "block",
    ['```json\n{"name": "Ada"}\n```', "```\nThe shop opens at nine.\n```", "```csv\na,b\n1,2\n```"],
)
def test_fenced_prose_and_data_are_no_code(block):
    assert Layout.CODE not in [own.layout for own in parse(block)]


@pytest.mark.parametrize("lines", [3, 600])
def test_a_block_is_one_claim(lines):
    block = f"```python\n# Send each part.\n{script(lines)}```"
    link = "Reset your password [here](https://example.com/account/reset)."
    found = pairlens.verify(f"To submit the parts, run:\n\n{block}\n\n{link}", source=block + link)
    assert [claim.text for claim in found.claims] == [block, link]
