"""Distils the encoder: a student of fewer layers learns to give the teacher's token vectors.

The student keeps the teacher's word table and its vector space, so every part that reads vectors
works with either.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from transformers import BertConfig, BertModel

from pairlens.embedding import backends, encoder
from pairlens.embedding.checkpoint import WEIGHTS, Checkpoint
from pairlens.embedding.word_tokens import WordTokenizer
from pairlens.evaluation.datasets import Rated
from pairlens.models.folder import Model
from pairlens.ragged import Array, Ragged
from pairlens.text.english_lexicon import EnglishLexicon
from pairlens.text.words import read_words
from pairlens.training.fitting import SEED, save_weights

# The teacher's layers that the student starts from.
LAYERS = (0, 2, 5)
_STEP_TOKENS, _BLOCK_TEXTS = 640, 4000
_WARM_UP, _STEP_PAIRS, _PAIR_WEIGHT = 0.02, 24, 20
# The steps and the peak learning rate, of imitation alone and then with pairs.
_IMITATING, _COMPARING = (5500, 7e-4), (1200, 2e-4)
# In half of the texts, this share of the tokens is replaced by any word, so that all are seen.
_REPLACED = 0.12
_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
# Token ids, and the teacher's vectors for them from its middle and its top layer.
Lesson = tuple[torch.Tensor, torch.Tensor, torch.Tensor]
# Token ids with the two texts of each pair in turn, padded with 0, and the wanted cosines.
PairLesson = tuple[torch.Tensor, torch.Tensor]


class Student(torch.nn.Module):
    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int] = LAYERS) -> None:
        super().__init__()
        config = BertConfig(**checkpoint.config())
        teacher = BertModel.from_pretrained(checkpoint.file(WEIGHTS).parent, config=config)
        self.embeddings = teacher.embeddings.requires_grad_(False)
        self.layer = torch.nn.ModuleList(teacher.encoder.layer[at] for at in layers)
        width = teacher.config.hidden_size
        self.middle = torch.nn.Linear(width, width)
        torch.nn.init.eye_(self.middle.weight)
        torch.nn.init.zeros_(self.middle.bias)

    def forward(
        self, tokens: torch.Tensor, mask: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """The middle vectors, which are read off the last layer but one, and the top ones."""
        states = [self.embeddings(tokens)]
        with torch.autocast("cpu", enabled=_HAS_BFLOAT16):
            for layer in self.layer:
                states.append(layer(states[-1], attention_mask=mask))
            return self.middle(states[-2]).float(), states[-1].float()

    def save(self, path: Path) -> None:
        """Only what it has learnt, in half precision."""
        learnt = {name: own for name, own in self.named_parameters() if own.requires_grad}
        save_weights({f"encoder.{n}": w.detach().half().numpy() for n, w in learnt.items()}, path)


def token_ids(teacher: Model, texts: Sequence[str]) -> tuple[Ragged, Array]:
    """The sequences that the encoder reads for these texts, and the text of each."""
    tokenizer = WordTokenizer(Checkpoint.read(teacher / encoder.PIN))
    sequences, _, owners = tokenizer.windows(read_words(texts, teacher.load(EnglishLexicon)))
    return sequences, owners


def lessons(teacher: Model, sequences: Ragged) -> Iterator[Lesson]:
    """Batches in a random order, without end."""
    checkpoint, random = Checkpoint.read(teacher / encoder.PIN), np.random.default_rng(SEED)
    network = backends.load_network(backends.ENCODERS, checkpoint, teacher)
    words = WordTokenizer(checkpoint).first_word, checkpoint.config()["vocab_size"]

    def taught(block: Ragged) -> list[Lesson]:
        inner = (block.position > 0) & (block.position < block.lengths[block.owner] - 1)
        chance = _REPLACED * (random.random(len(block)) < 0.5)[block.owner] * inner
        replaced = random.random(len(chance)) < chance
        block.values[replaced] = random.integers(*words, replaced.sum())
        found: dict[int, Lesson] = {}

        def keep(rows: Array, outputs: list[Array]) -> None:
            tokens = torch.from_numpy(block.take(rows).values.reshape(len(rows), -1))
            middle, top = (torch.from_numpy(own).half() for own in outputs[1:])
            found[rows[0]] = tokens, middle, top

        network.run(block, keep)
        return [found[first] for first in random.permutation(sorted(found))]

    while True:
        order = random.permutation(len(sequences))
        for rows in np.array_split(order, 1 + len(order) // _BLOCK_TEXTS):
            yield from taught(sequences.take(rows))


def _error(found: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    """The mean squared distance, relative to the wanted vector's length."""
    return ((found - wanted).square().sum(-1) / wanted.square().sum(-1)).mean()


def imitate(student: Student, taught: Iterator[Lesson]) -> Array:
    """Adds the gradient of one step. Returns the errors of middle, top and sentence vectors."""
    seen, errors = 0, np.zeros(3)
    while seen < _STEP_TOKENS:
        tokens, *wanted = next(taught)
        (middle, top), (their_middle, their_top) = student(tokens), (w.float() for w in wanted)
        own = torch.stack(
            [
                _error(middle, their_middle),
                _error(top, their_top),
                _error(top.mean(1), their_top.mean(1)),
            ]
        )
        torch.autograd.backward(own @ torch.tensor([0.5, 1, 1]) * tokens.numel() / _STEP_TOKENS)
        seen += tokens.numel()
        errors += own.detach().numpy() * tokens.numel()
    return errors / seen


def pair_lessons(teacher: Model, pairs: Sequence[Rated]) -> Iterator[PairLesson]:
    """Batches of pairs of about one length, in a random order, without end."""
    sequences, owners = token_ids(teacher, [text for pair in pairs for text in pair[:2]])
    first = np.searchsorted(owners, np.arange(2 * len(pairs))).reshape(-1, 2)
    longest, random = sequences.lengths[first].max(axis=1), np.random.default_rng(SEED)
    while True:
        order = np.argsort(longest + 4 * random.random(len(pairs)))
        batches = np.array_split(order, 1 + len(order) // _STEP_PAIRS)
        for rows in (batches[at] for at in random.permutation(len(batches))):
            own = [torch.tensor(ids) for ids in sequences.take(first[rows].ravel()).lists()]
            wanted = torch.tensor([pairs[row].gold for row in rows])
            yield torch.nn.utils.rnn.pad_sequence(own, batch_first=True), wanted


def compare(student: Student, taught: Iterator[PairLesson]) -> float:
    """Adds the gradient of one batch of pairs. Returns the mean squared error of their cosines."""
    tokens, wanted = next(taught)
    is_token = tokens > 0
    _, top = student(tokens, is_token[:, None, None, :])
    sentences = (top * is_token[..., None]).sum(1)
    error = (torch.cosine_similarity(sentences[::2], sentences[1::2]) - wanted).square().mean()
    torch.autograd.backward(_PAIR_WEIGHT * error)
    return float(error.detach())


def steps(student: Student, count: int, peak: float) -> Iterator[int]:
    """Updates the student after each turn of the loop. The rate rises briefly, then falls to 0."""
    learnt = [own for own in student.parameters() if own.requires_grad]
    optimiser = torch.optim.AdamW(learnt, peak, betas=(0.9, 0.98), weight_decay=0, fused=True)
    for step in range(count):
        yield step
        rate = peak * min((step + 1) / (_WARM_UP * count), (1 - step / count) / 0.8, 1)
        optimiser.param_groups[0]["lr"] = rate
        torch.nn.utils.clip_grad_norm_(learnt, 1)
        optimiser.step()
        optimiser.zero_grad()


def distil(teacher: Model, texts: Sequence[str], pairs: Sequence[Rated], path: Path) -> None:
    """Writes the student's layers. A pair's `gold` is the cosine that it should have."""
    student = Student(Checkpoint.read(teacher / encoder.PIN))
    taught, paired = lessons(teacher, token_ids(teacher, texts)[0]), pair_lessons(teacher, pairs)
    for _ in steps(student, *_IMITATING):
        imitate(student, taught)
    for _ in steps(student, *_COMPARING):
        imitate(student, taught)
        compare(student, paired)
    student.save(path)
