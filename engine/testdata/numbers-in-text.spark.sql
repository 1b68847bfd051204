SELECT left(CAST(t0.`kind` AS string), 100), left(CAST(t0.`written` AS string), 100), left(CAST(t0.`typed` AS string), 100) FROM `sales` AS t0 LIMIT 10000;

SELECT DISTINCT CASE WHEN (CAST(t0.`written` AS string) RLIKE '[0-9.][eE]') THEN CAST(t0.`written` AS string) WHEN (CAST(t0.`written` AS string) RLIKE '^[^0-9]*0[.,]') THEN translate(CAST(t0.`written` AS string), '123456789', '000000000') ELSE translate(CAST(t0.`written` AS string), '023456789', '111111111') END FROM `sales` AS t0 WHERE NOT FALSE;

SELECT
  CAST(c1 AS string),
  CAST(c2 AS string),
  CAST(sum(c3) AS string),
  CAST(count(c4) AS string),
  CAST(max(c5) AS string),
  CAST(count(*) AS string),
  CAST(c6 AS string)
FROM (
  SELECT
    t0.`shop` AS c1,
    CASE WHEN (t0.`shop` IS NULL) AND (coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) RLIKE '^[^0-9]{1,40}$') THEN coalesce(nullif(trim(CAST(t0.`kind` AS string)), '')) END AS c2,
    CASE WHEN (CAST(t0.`written` AS string) RLIKE '^-?[0-9]{1,4}([.][0-9]{1,1})?$') THEN CAST(CAST(t0.`written` AS string) AS decimal(5, 1)) END AS c3,
    CASE WHEN NOT coalesce(CAST(t0.`written` AS string), '') IN ('') THEN 1 END AS c4,
    (abs((coalesce(CASE WHEN (CAST(t0.`written` AS string) RLIKE '^-?[0-9]{1,4}([.][0-9]{1,1})?$') THEN CAST(CAST(t0.`written` AS string) AS decimal(5, 1)) END, CAST(0 AS decimal(10, 0))) - CAST(1 AS decimal(10, 0))))) AS c5,
    CASE WHEN (NOT CAST(t0.`written` AS string) IN ('') AND NOT (CAST(t0.`written` AS string) RLIKE '^-?[0-9]{1,4}([.][0-9]{1,1})?$'))
      OR (CAST(t0.`written` AS string) RLIKE '[^ -~\\u00A1-\\u02FF\\u0391-\\u03CE\\u0400-\\u0482\\u05D0-\\u05EA\\u0621-\\u064A\\u1E00-\\u1EFF\\u2010-\\u2027\\u20AC\\u3041-\\u3096\\u30A1-\\u30FC\\u4E00-\\u9FFF\\uAC00-\\uD7A3]|^ | $') THEN concat_ws('|', 'odd', coalesce(replace(replace(CAST(t0.`written` AS string), '%', '%25'), '|', '%7C'), '')) END AS c6
  FROM `sales` AS t0
) AS facts
GROUP BY c1, c2, c6;
