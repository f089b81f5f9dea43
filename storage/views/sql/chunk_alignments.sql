SELECT run_id, p.row_no, c.a, c.b, c.relation, c.strength, c.flags,
       c.a_chunks, c.b_chunks, c.a_spans, c.b_spans
FROM {scored} p JOIN {align_chunks} c USING (run_id, row_offset, pair)
