SELECT
  CAST(sum(c1) AS text),
  CAST(count(c2) AS text),
  CAST(count(c3) AS text),
  CAST(count(*) AS text),
  CAST(c4 AS text)
FROM (
  SELECT
    CASE WHEN (t0."paid" AND (NOT (t0."qty" > 1))) THEN t0."price" ELSE CAST(0 AS numeric) END AS c1,
    CASE WHEN ((t0."price" < CAST(t0."qty" AS numeric)) OR (CAST(nullif(trim(concat(trim(left(coalesce(CAST(t0."kind" AS text) COLLATE "C", ''), 2)), trim(split_part(coalesce(CAST(t0."kind" AS text) COLLATE "C", ''), 'e', 2)))), '') AS text) COLLATE "C" < nullif('x', ''))) THEN 1 END AS c2,
    CASE WHEN (coalesce(nullif(coalesce(CAST(t0."kind" AS text) COLLATE "C", ''), ''), 'web') = CASE t0."paid" WHEN TRUE THEN 'web' WHEN FALSE THEN 'store' ELSE '' END) THEN 1 END AS c3,
    CASE WHEN NOT abs(t0."price") < 1e36
      OR (CAST(t0."kind" AS text) COLLATE "C" ~ E'[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(CAST(t0."paid" AS text), ''), coalesce(CAST(t0."qty" AS text), ''), coalesce(CAST(t0."price" AS text), ''), coalesce(CAST(t0."price" AS text), ''), coalesce(CAST(t0."qty" AS text), ''), coalesce(replace(replace(CAST(t0."kind" AS text) COLLATE "C", '%', '%25'), '|', '%7C'), '')) END AS c4
  FROM "sales" AS t0
) AS facts
GROUP BY c4;
-- ["0","2","0","2","odd|true|7|2.00|2.00|7| web"]
-- ["9.99","3","2","4",""]

SELECT left(CAST(t0."kind" AS text) COLLATE "C", 100), left(CAST(t0."written" AS text) COLLATE "C", 100), left(CAST(t0."typed" AS text) COLLATE "C", 100) FROM "sales" AS t0 LIMIT 10000;
-- [" web","(2)","2024-02-29"]
-- [" web","(2)","2024-02-29"]
-- ["","7",""]
-- ["store","","25/03/2024"]
-- ["web","1,200.5","2024-02-01"]
-- ["web","2.5","2024-01-31"]
