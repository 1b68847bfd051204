SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(sum(c3) AS text),
  CAST(c4 AS text),
  CAST(c5 AS text),
  CAST(count(*) AS text),
  CAST(c6 AS text)
FROM (
  SELECT
    CAST(t0."kind" AS text) COLLATE "C" AS c1,
    CASE WHEN (coalesce(trim(CAST(t0."kind" AS text) COLLATE "C"), '') = '') AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2,
    t0."price" AS c3,
    CAST(t0."typed" AS text) COLLATE "C" AS c4,
    t0."day" AS c5,
    CASE WHEN NOT abs(t0."price") < 1e36 THEN concat_ws('|', 'odd', coalesce(CAST(t0."price" AS text), '')) END AS c6
  FROM "sales" AS t0
) AS facts
GROUP BY c1, c2, c4, c5, c6;
-- [" web","","4.00","2024-02-29","2024-02-01","2",""]
-- ["","","9.99","","2024-04-30","1",""]
-- ["store","","3.25","25/03/2024","2024-04-01","1",""]
-- ["web","","1.50","2024-01-31","2024-01-05","1",""]
-- ["web","","4.10","2024-02-01","2024-02-29","1",""]

SELECT left(CAST(t0."kind" AS text) COLLATE "C", 100), left(CAST(t0."written" AS text) COLLATE "C", 100), left(CAST(t0."typed" AS text) COLLATE "C", 100) FROM "sales" AS t0 LIMIT 10000;
-- [" web","(2)","2024-02-29"]
-- [" web","(2)","2024-02-29"]
-- ["","7",""]
-- ["store","","25/03/2024"]
-- ["web","1,200.5","2024-02-01"]
-- ["web","2.5","2024-01-31"]
