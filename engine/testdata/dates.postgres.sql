SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(count(c3) AS text),
  CAST(count(c4) AS text),
  CAST(count(c5) AS text),
  CAST(count(*) AS text),
  CAST(c6 AS text)
FROM (
  SELECT
    CAST(date_trunc('month', CAST(t0."day" AS timestamp)) AS date) AS c1,
    CASE WHEN (t0."day" IS NULL) AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2,
    CASE WHEN (CASE WHEN (CAST(t0."typed" AS text) COLLATE "C" ~ '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0."typed" AS text) COLLATE "C", 10) AS date) END >= DATE '2024-02-01') THEN 1 END AS c3,
    CASE WHEN ((t0."day" BETWEEN DATE '2024-01-01' AND DATE '2024-03-31') IS TRUE) THEN 1 END AS c4,
    CASE WHEN (CAST(date_trunc('month', CAST(t0."day" AS timestamp)) AS date) = CAST(date_trunc('month', CAST(CASE WHEN (CAST(t0."typed" AS text) COLLATE "C" ~ '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0."typed" AS text) COLLATE "C", 10) AS date) END AS timestamp)) AS date)) THEN 1 END AS c5,
    CASE WHEN (CAST(t0."typed" AS text) COLLATE "C" <> '' AND NOT (CAST(t0."typed" AS text) COLLATE "C" ~ '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$')) THEN concat_ws('|', 'odd', coalesce(replace(replace(coalesce(CAST(CASE WHEN (CAST(t0."typed" AS text) COLLATE "C" ~ '^[12][0-9]{3}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)([ T]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?(Z|[-+](0[0-9]|1[0-4]):[0-5][0-9])?)?$') THEN CAST(left(CAST(t0."typed" AS text) COLLATE "C", 10) AS date) END AS text) COLLATE "C", CAST(t0."typed" AS text) COLLATE "C"), '%', '%25'), '|', '%7C'), ''), coalesce(CAST(t0."day" AS text), '')) END AS c6
  FROM "sales" AS t0
) AS facts
GROUP BY c1, c2, c6;
-- ["2024-01-01","","0","1","1","1",""]
-- ["2024-02-01","","0","2","0","2","odd|2024-02-29|2024-02-01"]
-- ["2024-02-01","","1","1","1","1",""]
-- ["2024-04-01","","0","0","0","1",""]
-- ["2024-04-01","","0","0","0","1","odd|25/03/2024|2024-04-01"]

SELECT left(CAST(t0."kind" AS text) COLLATE "C", 100), left(CAST(t0."written" AS text) COLLATE "C", 100), left(CAST(t0."typed" AS text) COLLATE "C", 100) FROM "sales" AS t0 LIMIT 10000;
-- [" web","(2)","2024-02-29"]
-- [" web","(2)","2024-02-29"]
-- ["","7",""]
-- ["store","","25/03/2024"]
-- ["web","1,200.5","2024-02-01"]
-- ["web","2.5","2024-01-31"]
