SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(c3 AS text),
  CAST(sum(c4) AS text),
  CAST(min(c5) AS text),
  CAST(count(c6) AS text),
  CAST(count(c2) AS text),
  CAST(count(*) AS text),
  CAST(c7 AS text)
FROM (
  SELECT
    CAST(t0."kind" AS text) COLLATE "C" AS c1,
    t0."shop" AS c2,
    CASE WHEN (coalesce(trim(CAST(t0."kind" AS text) COLLATE "C"), '') = '' OR t0."shop" IS NULL) AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c3,
    (t0."price" * CAST(t0."qty" AS numeric)) AS c4,
    (-(t0."price")) AS c5,
    CASE WHEN NOT coalesce(CAST(t0."kind" AS text) COLLATE "C", '') IN ('') THEN 1 END AS c6,
    CASE WHEN NOT abs(t0."price") < 1e36
      OR ((t0."price" IS NULL) <> (t0."qty" IS NULL))
      OR (CAST(t0."kind" AS text) COLLATE "C" ~ E'[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(CAST(t0."price" AS text), ''), coalesce(CAST(t0."qty" AS text), ''), coalesce(replace(replace(CAST(t0."kind" AS text) COLLATE "C", '%', '%25'), '|', '%7C'), ''), coalesce(CAST(t0."shop" AS text), '')) END AS c7
  FROM "sales" AS t0
) AS facts
GROUP BY c1, c2, c3, c7;
-- [" web","2","","28.00","-2.00","2","2","2","odd|2.00|7| web|2"]
-- ["","3","","9.99","-9.99","0","1","1",""]
-- ["store","2","","0.00","-3.25","1","1","1",""]
-- ["web","1","","33.20","-4.10","2","2","2",""]

SELECT left(CAST(t0."kind" AS text) COLLATE "C", 100), left(CAST(t0."written" AS text) COLLATE "C", 100), left(CAST(t0."typed" AS text) COLLATE "C", 100) FROM "sales" AS t0 LIMIT 10000;
-- [" web","(2)","2024-02-29"]
-- [" web","(2)","2024-02-29"]
-- ["","7",""]
-- ["store","","25/03/2024"]
-- ["web","1,200.5","2024-02-01"]
-- ["web","2.5","2024-01-31"]
