SELECT run_id, p.row_no, p.a[w.a_start + 1 : w.a_end] AS a, p.b[w.b_start + 1 : w.b_end] AS b,
       w.similarity, w.a_word, w.b_word, w.a_start, w.a_end, w.b_start, w.b_end
FROM {scored} p JOIN {align_words} w USING (run_id, row_offset, pair)
