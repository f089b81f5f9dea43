SELECT run_id, s.row_no, s.side, s.whole AS "text", e.words, e.vector::FLOAT[] AS vector
FROM {sides} s JOIN {embed} e USING (run_id, row_offset, "text")
