-- Each input row of a check, with the pair of its best reference, or else its first.
SELECT p.*, p.row_offset + p."row" + 1 AS row_no
FROM {pairs} p JOIN {verdict} v USING (run_id, row_offset, pair)
