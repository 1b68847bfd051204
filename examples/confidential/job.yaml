# Turnover of invented food makers, in tables that are safe to publish together.
# The Highland has one brewery, and one dairy dominates the Plains.
facts: returns.csv

dimensions:
  region: {column: district, hierarchy: regions.csv}

measures:
  turnover: sum(turnover)

confidentiality:
  contributor: firm
  min_contributors: 3
  p_percent: 10

tables:
  industries:
    by: [region, industry]
    pivot: industry
    output: out/industries.csv
    review: out/review.csv # for the office alone

  # All firms less the small ones would be the one large dairy.
  small_firms:
    by: [region]
    where: {staff: {max: 249}}
    output: out/small-firms.csv
