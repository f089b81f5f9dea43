"""The steps that make `fast` from a finished `accurate`: a student, and the parts that read it."""

from __future__ import annotations

import shutil
from pathlib import Path

from pairlens.embedding import encoder
from pairlens.embedding.backends import STUDENT_RANGES
from pairlens.models.folder import SHIPPED, Model
from pairlens.training import shipped, student_pairs, student_texts
from pairlens.training.encoder import MINILM
from pairlens.training.steps import Step, files_of, writes

DATA = shipped.DATA | {
    "encoder": "three layers, distilled from all-MiniLM-L6-v2 on the text of all training splits, "
    "with ratings by the cross-encoder of accurate and contradictions by the entailment model",
    "GMM and regressor": "STS Benchmark, train; and pairs of other kinds that accurate rated",
}


def steps(teacher: Model) -> tuple[Step, ...]:
    """`teacher` is a finished `accurate`."""

    @writes(encoder.STUDENT)
    def student_step(folder: Path, data: Path) -> None:
        if student_texts.has_data(data):
            from pairlens.training.student import distil

            texts = student_texts.sentences(data) + student_texts.prose(data)
            pairs = student_pairs.mined(teacher, data) + student_pairs.edited(teacher, data)
            distil(teacher, texts, pairs, folder / encoder.STUDENT)
        else:
            shutil.copy(SHIPPED / "fast" / encoder.STUDENT, folder)

    @writes(encoder.PIN, STUDENT_RANGES)
    def encoder_step(folder: Path, data: Path) -> None:
        shipped.encoder_step(folder, data, MINILM | {"student": encoder.STUDENT})

    @writes(*files_of(shipped.regressor_step))
    def regressor_step(folder: Path, data: Path) -> None:
        has_data = student_texts.has_data(data)
        further = student_pairs.rated_elsewhere(teacher, data) if has_data else []
        shipped.regressor_step(folder, data, further)

    return (
        student_step,
        encoder_step,
        shipped.tagger_step,
        shipped.chunker_step,
        shipped.flags_step,
        shipped.aligner_step,
        regressor_step,
        shipped.order_step,
    )
