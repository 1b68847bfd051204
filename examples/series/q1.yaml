# The first quarter of a survey of invented food makers. The Highland has one brewery.
facts: returns.csv

measures:
  turnover: sum(turnover)

confidentiality:
  contributor: firm
  min_contributors: 3
  p_percent: 10

tables:
  q1:
    by: [region, industry]
    where: {quarter: Q1}
    pivot: industry
    output: out/q1.csv
