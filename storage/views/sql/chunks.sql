SELECT run_id, s.row_no, s.side, c.chunk, s.whole[c.start + 1 : c."end"] AS "text",
       c.start, c."end", c.kind, c.tags, c.lemmas
FROM {sides} s JOIN {chunk} c USING (run_id, row_offset, "text")
