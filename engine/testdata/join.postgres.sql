SELECT '' FROM "shops" AS t1 WHERE (CAST(t1."id" AS text) COLLATE "C" ~ E'[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') LIMIT 1;

SELECT '' FROM "shops" AS t1 WHERE nullif(CAST(t1."id" AS text) COLLATE "C", '') IS NOT NULL GROUP BY nullif(CAST(t1."id" AS text) COLLATE "C", '') HAVING count(*) > 1 LIMIT 1;

SELECT '' FROM "sales" AS t0 WHERE NOT EXISTS (SELECT 1 FROM "shops" AS t1 WHERE nullif(CAST(t1."id" AS text) COLLATE "C", '') = CAST(t0."shop" AS text) COLLATE "C") LIMIT 1;

SELECT
  CAST(c1 AS text),
  CAST(c2 AS text),
  CAST(sum(c3) AS text),
  CAST(count(*) AS text),
  CAST(c4 AS text)
FROM (
  SELECT
    CAST(t1."town" AS text) COLLATE "C" AS c1,
    CASE WHEN (coalesce(trim(CAST(t1."town" AS text) COLLATE "C"), '') = '') AND (coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) ~ '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0."kind" AS text) COLLATE "C"), '')) END AS c2,
    t0."price" AS c3,
    CASE WHEN NOT abs(t0."price") < 1e36 THEN concat_ws('|', 'odd', coalesce(CAST(t0."price" AS text), '')) END AS c4
  FROM "sales" AS t0
  JOIN "shops" AS t1 ON nullif(CAST(t1."id" AS text) COLLATE "C", '') = CAST(t0."shop" AS text) COLLATE "C"
) AS facts
GROUP BY c1, c2, c4;
-- ["Bonn","","7.25","3",""]
-- ["Lyon","","15.59","3",""]
