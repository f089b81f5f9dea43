SELECT run_id, p.row_no, p.a, p.b, i.input_id, p.against, p.question {result_columns}
FROM {checked} p JOIN {input} i USING (run_id, row_offset, "row") {result_joins}
