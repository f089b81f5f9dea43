SELECT run_id, p.row_no, p.a, p.b, i.input_id, i.input::JSON AS input
FROM {scored} p JOIN {input} i USING (run_id, row_offset, "row")
