-- Ranking tests each match's words several times. They hardly compress, so they are kept in the row as they are.
ALTER TABLE "search_entries" SET (toast_tuple_target = 8160);
