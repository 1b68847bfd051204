SELECT left(CAST(t0."kind" AS text) COLLATE "C", 100), left(CAST(t0."written" AS text) COLLATE "C", 100), left(CAST(t0."typed" AS text) COLLATE "C", 100) FROM "sales" AS t0 LIMIT 10000;
-- [" web","(2)","2024-02-29"]
-- [" web","(2)","2024-02-29"]
-- ["","7",""]
-- ["store","","25/03/2024"]
-- ["web","1,200.5","2024-02-01"]
-- ["web","2.5","2024-01-31"]

SELECT DISTINCT CASE WHEN (CAST(t0."written" AS text) COLLATE "C" ~ '[0-9.][eE]') THEN CAST(t0."written" AS text) COLLATE "C" WHEN (CAST(t0."written" AS text) COLLATE "C" ~ '^[^0-9]*0[.,]') THEN translate(CAST(t0."written" AS text) COLLATE "C", '123456789', '000000000') ELSE translate(CAST(t0."written" AS text) COLLATE "C", '023456789', '111111111') END FROM "sales" AS t0 WHERE NOT FALSE;
-- [""]
-- ["(1)"]
-- ["1"]
-- ["1,111.1"]
-- ["1.1"]

SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(sum(c3) AS text),
  CAST(count(c4) AS text),
  CAST(max(c5) AS text),
  CAST(count(*) AS text),
  CAST(c6 AS text)
FROM (
  SELECT
    t0."shop" AS c1,
    CASE WHEN (t0."shop" IS NULL) AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2,
    CASE WHEN (CAST(t0."written" AS text) COLLATE "C" ~ '^-?[0-9]{1,4}([.][0-9]{1,1})?$') THEN CAST(CAST(t0."written" AS text) COLLATE "C" AS numeric) END AS c3,
    CASE WHEN NOT coalesce(CAST(t0."written" AS text) COLLATE "C", '') IN ('') THEN 1 END AS c4,
    (abs((coalesce(CASE WHEN (CAST(t0."written" AS text) COLLATE "C" ~ '^-?[0-9]{1,4}([.][0-9]{1,1})?$') THEN CAST(CAST(t0."written" AS text) COLLATE "C" AS numeric) END, CAST(0 AS numeric)) - CAST(1 AS numeric)))) AS c5,
    CASE WHEN (NOT CAST(t0."written" AS text) COLLATE "C" IN ('') AND NOT (CAST(t0."written" AS text) COLLATE "C" ~ '^-?[0-9]{1,4}([.][0-9]{1,1})?$'))
      OR (CAST(t0."written" AS text) COLLATE "C" ~ E'[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(replace(replace(CAST(t0."written" AS text) COLLATE "C", '%', '%25'), '|', '%7C'), '')) END AS c6
  FROM "sales" AS t0
) AS facts
GROUP BY c1, c2, c6;
-- ["1","","","1","1","1","odd|1,200.5"]
-- ["1","","2.5","1","1.5","1",""]
-- ["2","","","0","1","1",""]
-- ["2","","","2","1","2","odd|(2)"]
-- ["3","","7","1","6","1",""]
