package engine_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
)

// gives checks what a job prints when it reads from the server.
func (s *server) gives(t *testing.T, want, text string, twins ...twin) {
	t.Helper()
	_, remote := fill(text, twins...)
	got, err := s.run(t, remote)
	if got != want || err != nil {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

// numbered joins a format's results for 0, 1, 2 and so on.
func numbered(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestManySums(t *testing.T) {
	s := onPostgres(t)
	for _, columns := range []int{99, 250} {
		text := numbered(columns, "c%d", ",") + "\n" + numbered(columns, "%d", ",") + "\n" + numbered(columns, "(%d.5)", ",") + "\n"
		facts := s.put(t, text, slices.Repeat([]string{"text"}, columns)...)
		s.succeeds(t, total(numbered(columns, "m%d: sum(c%[1]d)", ", ")), facts)
		s.succeeds(t, total(`n: "count(where concat(`+numbered(101, "'%d'", ", ")+`, c1) <> '')"`), facts)
	}
	facts := s.put(t, "k,v\n1,1.5\n1,1.5\n2,2.5\n", "integer", "decimal(4,1)")
	keys := s.put(t, "id\n1\n2\n", "integer")
	for _, sums := range []int{1600, 1700} {
		text := "facts: {$1}\nmeasures: {" + numbered(sums, "m%d: sum(v * %[1]d)", ", ") + "}\ntables: {t: {by: [k], where: {v: {min: 1}}}}\n"
		s.succeeds(t, text, facts)
		s.succeeds(t, text+"joins: {j: {$2, on: facts.k = j.id}}", facts, keys)
		if strings.Contains(s.explain(t, text, facts), "GROUP BY") != (sums == 1600) {
			t.Errorf("%d sums are added in the wrong place", sums)
		}
	}
}

func TestColumnGrants(t *testing.T) {
	s := onPostgres(t)
	facts := s.put(t, "name,k,v,day,note\nAnn,a,1.5,2024-01-05,x\nBen,,2,31/01/2024,y\n", "text", "text", "text", "text", "text")
	kinds := s.put(t, "secret,id,kind\nx,a,A\n", "text", "text", "text")
	role := "test_" + strings.ToLower(rand.Text())
	schema := string(s.database.Exec(t, "SELECT current_schema()")[0][0])
	s.database.Exec(t, fmt.Sprintf("CREATE ROLE %s; GRANT USAGE ON SCHEMA %s TO %[1]s; GRANT SELECT (k, v, day) ON t1 TO %[1]s; GRANT SELECT (id, kind) ON t2 TO %[1]s", role, schema))
	t.Cleanup(func() { s.database.Exec(t, "DROP OWNED BY "+role+"; DROP ROLE "+role) })
	for _, table := range []*twin{&facts, &kinds} {
		table.remote = strings.Replace(table.remote, s.url, s.url+"&role="+role, 1)
	}
	const rest = "\ndimensions: {day: {calendar: [month]}}\nmeasures: {v: sum(v), m: median(v)}\ntables: {t: {by: [k, day]}}"
	s.succeeds(t, "facts: {$1}"+rest, facts)
	s.succeeds(t, "facts: {$1}\njoins: {j: {$2, on: facts.k = j.id, unmatched: keep}}"+strings.Replace(rest, "[k,", "[kind,", 1), facts, kinds)
	_, remote := fill(total("n: distinct(name)"), facts)
	_, err := s.run(t, remote)
	wantError(t, err, "permission denied")
}

func TestTheTimeZoneIsUTCUnlessTheClientChoosesOne(t *testing.T) {
	for _, c := range []struct{ name, settings, variable, value, day string }{
		{name: "none", day: "2024-01-31"},
		{name: "other options", settings: "&options=-c%20work_mem%3D8MB", day: "2024-01-31"},
		{name: "url", settings: "&TimeZone=Asia/Tokyo", variable: "PGTZ", value: "UTC", day: "2024-02-01"},
		{name: "options", settings: "&options=-c%20TimeZone%3DAsia/Tokyo", day: "2024-02-01"},
		{name: "long options", settings: "&options=--timezone%3DAsia/Tokyo", day: "2024-02-01"},
		{name: "PGTZ", variable: "PGTZ", value: "Asia/Tokyo", day: "2024-02-01"},
		{name: "PGOPTIONS", variable: "PGOPTIONS", value: "-c TimeZone=Asia/Tokyo", day: "2024-02-01"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := onPostgres(t)
			s.url += c.settings
			if c.variable != "" {
				t.Setenv(c.variable, c.value)
			}
			facts := s.query("SELECT CAST('2024-01-31 23:00:00+00' AS timestamptz) AS at")
			s.gives(t, "n\n1\n", "facts: {"+facts+"}\nmeasures: {n: \"count(where at = '"+c.day+"')\"}\ntables: {t: {by: []}}")
		})
	}
}

func TestSettingsOfLibpq(t *testing.T) {
	s := onPostgres(t)
	address, err := url.Parse(s.url)
	must(t, err)
	s.url = strings.Replace(s.url, address.Host, "db.invalid:"+address.Port(), 1) + "&hostaddr=" + address.Hostname() +
		"&keepalives=1&keepalives_idle=30&keepalives_interval=5&keepalives_count=3&tcp_user_timeout=9000&gssencmode=prefer&gsslib=gssapi" +
		"&sslcompression=0&ssl_min_protocol_version=TLSv1.2&load_balance_hosts=random&fallback_application_name=report"
	facts := s.query("SELECT current_setting('application_name') AS name")
	s.gives(t, "name,n\nreport,1\n", "facts: {"+facts+"}\nmeasures: {n: count()}\ntables: {t: {by: {name: leaves}}}")
}

func TestMoneyIsANumber(t *testing.T) {
	s := onPostgres(t)
	facts := s.put(t, "k,v\na,1200.50\na,-3.00\nb,\n", "text", "money")
	s.succeeds(t, "facts: {$1, decimal: '.'}\nmeasures: {s: sum(v), m: median(v)}\ntables: {t: {by: [v], where: {v: {max: 2000}}}}", facts)
	s.gives(t, "v\n1197.50\n", "facts: {$1, decimal: ','}\nmeasures: {v: sum(v)}\ntables: {t: {by: []}}", facts)
}

func TestAnAmbiguousNumberIsNotGuessed(t *testing.T) {
	s := onPostgres(t)
	facts := s.put(t, "v\n1.200\n5\n", "text")
	_, remote := fill(total("v: sum(v)"), facts)
	_, err := s.run(t, remote)
	wantError(t, err, "1.200", "set `decimal`")
	s.gives(t, "v\n1205\n", total("v: sum(v)"), twin{remote: facts.remote + ", decimal: ','"})
	s.gives(t, "v\n1.700\n", total("v: sum(v)"), s.put(t, "v\n1.200\n0.5\n", "text"))
}
