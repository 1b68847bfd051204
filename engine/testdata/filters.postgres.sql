SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(min(c5) AS text),
  CAST(c6 AS text),
  CAST(count(*) AS text)
FROM (
  SELECT
    CAST(t0."kind" AS text) COLLATE "C" AS c1,
    t0."shop" AS c2,
    ((t0."price" >= CAST(1 AS numeric)) AND (t0."price" <= CAST(5 AS numeric))) AS c3,
    CASE WHEN (NOT abs(t0."price") < 1e36) THEN t0."price" END AS c4,
    t0."price" AS c5,
    CASE WHEN (coalesce(trim(CAST(t0."kind" AS text) COLLATE "C"), '') = '' OR t0."shop" IS NULL) AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c6
  FROM "sales" AS t0
  WHERE (lower(CAST(t0."kind" AS text) COLLATE "C") IN ('web', 'store') OR (CAST(t0."kind" AS text) COLLATE "C" ~ '[^ -~]|^ | $')) AND (t0."shop" IN (1, 2)) AND (((t0."price" >= CAST(1 AS numeric)) AND (t0."price" <= CAST(5 AS numeric))) OR NOT abs(t0."price") < 1e36)
) AS facts
GROUP BY c1, c2, c3, c4, c6;
-- [" web","2","2.00","","2"]
-- ["store","2","3.25","","1"]
-- ["web","1","1.50","","2"]

SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(count(*) AS text)
FROM (
  SELECT
    CAST(t0."kind" AS text) COLLATE "C" AS c1,
    CASE WHEN (coalesce(trim(CAST(t0."kind" AS text) COLLATE "C"), '') = '') AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2
  FROM "sales" AS t0
  WHERE (lower(CAST(t0."kind" AS text) COLLATE "C") IN ('web', 'store') OR (CAST(t0."kind" AS text) COLLATE "C" ~ '[^ -~]|^ | $'))
) AS facts
GROUP BY c1, c2;
-- [" web","","2"]
-- ["store","","1"]
-- ["web","","2"]
