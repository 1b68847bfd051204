package engine_test

import (
	"regexp"
	"strings"
	"testing"
)

func total(measures string) string {
	return "facts: {$1}\nmeasures: {" + measures + "}\ntables: {t: {by: []}}\n"
}

// problem is an error without its places.
func problem(err error) string {
	_, rest, _ := strings.Cut(err.Error(), ": ")
	return regexp.MustCompile(`, at [^;]*`).ReplaceAllString(rest, "")
}

func TestBadValuesGiveTheLocalErrors(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "k,bad,a,b,day,cash\nx,1,1,2,2024-01-31,$1\ny,12x,3,,2024-02-30,€2\n", "text", "text", "integer", "integer", "text", "text")
		for _, text := range []string{
			total("v: sum(bad)"),
			total("v: sum(a * b)"),
			total("v: sum(cash)"),
			total(`v: "count(where day < '2024-03')"`),
			total("v: sum(amount)"),
			"facts: {$1}\ndimensions: {k: {hierarchy: {tree: {All: [x]}}}}\nmeasures: {n: count()}\ntables: {t: {by: [k]}}",
			"facts: {$1}\nmeasures: {n: count()}\ntables: {t: {by: [], where: {k: X}}}",
		} {
			if localErr, remoteErr := s.agree(t, text, facts); localErr == nil || problem(localErr) != problem(remoteErr) && !strings.Contains(text, "cash") {
				t.Errorf("%s\ngives %v, but from files %v", text, remoteErr, localErr)
			}
		}
		s.succeeds(t, "facts: {$1}\nmeasures: {v: sum(bad)}\ntables: {t: {by: [], where: {k: x}}}", facts)
	})
}

func TestNearMissesInRowsThatTheServerSkips(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "n,version\n1,Budget\n2,budget\n2,Forecast\n", "integer", "text")
		for _, value := range []string{"Budget", "Forcast"} {
			for _, text := range []string{
				"facts: {$1}\nmeasures: {m: count()}\ntables: {t: {where: {n: 1, version: @}}}",
				"facts: {$1}\nmeasures: {m: count(where version = '@')}\ntables: {t: {where: {n: 1}}}",
				"facts: {$1, columns: {w: \"if(version = '@', 1, 0)\"}}\nmeasures: {m: sum(w)}\ntables: {t: {where: {n: 1}}}",
			} {
				_, err := s.agree(t, strings.ReplaceAll(text, "@", value), facts)
				wantError(t, err, value, "occurs")
			}
		}
	})
}

func TestAYearStandsForItsDays(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "id,day,typed\n1,2024-01-31,2024-01-31\n", "integer", "text", "date")
		for _, sources := range []string{"facts: {$1}", "facts: {$2}\njoins: {j: {$1, on: facts.k = j.id}}"} {
			for _, column := range []string{"day", "typed"} {
				text := sources + "\nmeasures: {n: count()}\ntables: {t: {by: [], where: {" + column + ": 2024}}}"
				_, remote := fill(text, facts, s.put(t, "k\n1\n", "integer"))
				if got, err := s.run(t, remote); err != nil || got != "n\n1\n" {
					t.Errorf("%s\ngives %q and %v, want 1", text, got, err)
				}
			}
		}
	})
}

func TestTheHourThatRepeatsInAutumnIsTwoHours(t *testing.T) {
	s := onPostgres(t)
	s.url += "&timezone=Europe/Paris"
	facts := s.put(t, "at\n2024-10-27 02:30:00+02\n2024-10-27 02:30:00+01\n", "timestamptz")
	s.succeeds(t, "facts: {$1}\nmeasures: {n: distinct(at)}\ntables: {t: {by: [at]}}", facts)
}

func TestAListedValueOccursAlsoInRowsThatTheServerSkips(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "year,code\n1,50\n1,060\n2,050\n", "integer", "text")
		for _, dimensions := range []string{"", "dimensions: {code: {}}\n"} {
			head := dimensions + "facts: {$1}\nmeasures: {n: count()}\ntables: {t: {by: [], where: {year: 2, code: "
			s.succeeds(t, head+"50}}}", facts)
			s.succeeds(t, head+"{not: [50, 70]}}}}", facts)
			_, err := s.agree(t, head+"{not: 60}}}}", facts)
			wantError(t, err, `"060"`)
		}
	})
}

func TestNothingIsRounded(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "a,b,i,t\n1.000000000001,3.000000000007,9223372036854775807,0.1234567890123456789012345\n2.000000000000,0.000000000001,9223372036854775807,1\n",
			"decimal(30,12)", "decimal(30,12)", "bigint", "text")
		s.succeeds(t, total("p: sum(a * b), i: sum(i), square: max(i * i), t: sum(t), mixed: sum(a + i)"), facts)

		wide := s.put(t, "v\n"+strings.Repeat(strings.Repeat("9", 38)+"\n", 2), "decimal(38,0)")
		_, err := s.agree(t, total("v: sum(v)"), wide)
		wantError(t, err, choose(s, "38 digits", "Decimal(38, 0)"))
	})
}

func TestFloats(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "single,double,far\n0.1,2.675,1e16\n1.005,0.25,1\nNaN,NaN,-1e16\n", "float4", "float8", "float8")
		_, text := fill(total(`a: sum(single), b: "sum(round(single, 2))", c: "sum(round(double, 2))", d: sum(far), e: count(double), f: max(double)`), facts)
		got, err := s.run(t, text)
		if want := "a,b,c,d,e,f\n1.105,1.11,2.93,1,2,2.675\n"; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
		_, text = fill("facts: {$1}\nmeasures: {n: count()}\ntables: {t: {by: {far: leaves}}}", facts)
		got, err = s.run(t, text)
		if want := "far,n\n-10000000000000000,1\n1,1\n10000000000000000,1\n"; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestScaleIsThatOfTheWholeColumn(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "k,v,w,code\na,1,\"1,5\",-999\nb,0.125,\"2.000,25\",4\n", "text", "numeric", "text", "integer")
		for _, where := range []string{"a", "nothing"} {
			s.succeeds(t, "facts: {$1, decimal: '.'}\nmeasures: {v: sum(v)}\ntables: {t: {by: [], empty: true, where: {k: "+where+"}}}", facts)
		}
		s.succeeds(t, "facts: {$1, missing: [-999]}\nmeasures: {w: sum(w), c: sum(code), n: count(code)}\ntables: {t: {by: [k], where: {k: a}}}", facts)
	})
}

func TestNamesAndValuesStayText(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "a b; --,select\nit's,1\n\\' OR 1=1 --,2\n${env:HOME},4\n%s $9 :x ?,8\n", "text", "integer")
		s.succeeds(t, `
parameters: {dollar: $}
facts: {$1}
measures:
  quote: sum(select where `+"`a b; --`"+` = 'it''s')
  variable: sum(select where `+"`a b; --`"+` = '${dollar}{env:HOME}')
tables:
  all: {by: ["a b; --"]}
  some: {by: ["a b; --"], where: {"a b; --": ["\\' OR 1=1 --", "%s $9 :x ?"]}}
`, facts)
	})
}

func TestCollationsDoNotMergeMembers(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		collation := "UTF8_LCASE"
		if s.database != nil {
			collation = "loose"
			s.database.Exec(t, "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
		}
		facts := s.query("SELECT k COLLATE " + collation + " AS k FROM (VALUES ('a'), ('A'), ('B')) AS t(k) -- a comment")
		got, err := s.run(t, "facts: {"+facts+"}\ndimensions: {k: {case: keep}}\nmeasures: {n: \"count(where k < 'a')\"}\ntables: {t: {by: [k]}}")
		if want := "k,n\nTotal,2\nA,1\nB,1\na,0\n"; got != want || err != nil {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	})
}

func TestJoins(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		sales := s.put(t, "shop,v\n1,1.5\n2,2.5\n2,3.0\n3,4.0\n,5.0\n", "integer", "decimal(4,1)")
		matched := s.put(t, "shop,v\n1,1.5\n2,2.5\n2,3.0\n", "integer", "decimal(4,1)")
		shops := s.put(t, "id,town,rate\n1,a,2\n2,b,3\n03,b,0.25\n", "text", "text", "numeric")
		padded := s.put(t, "id,town,rate\n 1,a,2\n2,b,3\n", "text", "text", "numeric")
		repeated := s.put(t, "id,town,rate\n1,a,2\n2,a,1\n2,b,3\n", "bigint", "text", "integer")
		towns := s.put(t, "id,land\na,X\nb,Y\n", "text", "text")
		for _, c := range []struct {
			facts, shops    twin
			options         string
			onServer, fails bool
		}{
			{matched, shops, "", true, false},
			{sales, shops, "unmatched: drop", true, false},
			{sales, shops, "unmatched: keep", true, false},
			{matched, repeated, "many: true", true, false},
			{matched, padded, "", false, false},
			{matched, twin{shops.local, shops.local}, "", false, false},
			{twin{matched.local, matched.local}, shops, "", false, false},
			{sales, shops, "", false, true},
			{matched, repeated, "", false, true},
		} {
			text := `
facts: {$1}
joins:
  shops: {$2, on: facts.shop = shops.id, ` + c.options + `}
  towns: {$3, on: towns.id = town, unmatched: keep}
measures: {v: "sum(v * coalesce(rate, 1))", n: count(), shops: distinct(shops.id)}
tables: {t: {by: [land]}}
`
			localErr, _ := s.agree(t, text, c.facts, c.shops, towns)
			if (localErr != nil) != c.fails {
				t.Errorf("%s gives %v", c.options, localErr)
			}
			if !c.fails && strings.Contains(s.explain(t, text, c.facts, c.shops, towns), "JOIN") != c.onServer {
				t.Errorf("%+v: the join is made in the wrong place", c)
			}
		}
	})
}

func TestTheServerDoesTheFold(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		facts := s.put(t, "k,day,price,qty\na,2024-01-05,1.50,2\n", "text", "date", "decimal(6,2)", "integer")
		plan := s.explain(t, `
facts: {$1}
dimensions: {period: {column: day, calendar: [month]}}
measures: {v: "sum(price * qty where k = 'a')"}
tables: {t: {by: [period], where: {qty: {min: 1}}}}
`, facts)
		for _, words := range []string{"GROUP BY", "sum(", "WHERE", "'month'", "min("} {
			if !strings.Contains(plan, words) || strings.Contains(plan, "here, ") || strings.Contains(plan, s.url) {
				t.Errorf("want %s, no local work and no url in\n%s", words, plan)
			}
		}
	})
}

func TestSumsOfFloatsAreRoundedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		// No float holds the sum of group a, and only what it leaves over survives b.
		facts := s.put(t, "k,v\na,100000000000000\na,0.001\nb,-100000000000000\nc,1e-30\nc,1e-30\nc,1e-30\nd,0.1\nd,0.2\nd,-0.3\n", "text", "float8")
		const head = "facts: {$1}\nmeasures: {v: sum(v), n: count(v), low: min(v)}\ntables: {t: {by: [k], where: {k: "
		s.gives(t, "k,v,n,low\nTotal,0.001,3,-100000000000000\na,100000000000000,2,0.001\nb,-100000000000000,1,-100000000000000\n", head+"[a, b]}}}", facts)

		// Quotients are floats from a file too.
		parts := s.put(t, "k,a,b\nx,1,3\nx,1,3\nx,(1),7\nx,(1),7\nx,(1),7\ny,10000000000000,7\nz,-10000000000000,7\n", "text", "text", "integer")
		s.succeeds(t, "facts: {$1}\nmeasures: {q: sum(a / b), m: mean(a / b), tiny: sum(a / b / 1e25)}\ntables: {t: {by: [k]}}", parts)
	})
}

func TestASumMayPass38DigitsThroughItsFraction(t *testing.T) {
	onBoth(t, func(t *testing.T, s *server) {
		const residue = "0.00000000000000005551115123125783000"
		for _, kind := range []string{"text", "numeric"} {
			facts := s.put(t, "k,v\na,"+residue+"\n"+strings.Repeat("a,900.00\n", 5)+"b,-4500\nb,600000.00\nc,-600000.00\n", "text", kind)
			s.succeeds(t, "facts: {$1}\nmeasures: {v: sum(v), minus: sum(-v), square: sum(v * v)}\ntables: {t: {by: [k]}}", facts)
		}
	})
}
