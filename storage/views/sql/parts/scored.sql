-- Each input row, with the one of its pairs that its result describes.
SELECT p.*, p.row_offset + p."row" + 1 AS row_no
FROM {pairs} p JOIN {score} s USING (run_id, row_offset, pair)
