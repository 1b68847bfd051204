package main

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

var everyFlag = [][]string{
	{"--threads", "1", "--strategy", "prune"},
	{"--threads", "3", "--strategy", "sweep"},
	{"--threads", "4", "--strategy", "push"},
	{"--threads", "2", "--memory", "1MiB"},
}

// oneAnswer runs a job under every flag, each time with the facts in another order.
func oneAnswer(t *testing.T, files map[string]string, header string, facts []string) (answer string) {
	t.Helper()
	r := rand.New(rand.NewPCG(1, 1))
	for i, flags := range everyFlag {
		r.Shuffle(len(facts), func(a, b int) { facts[a], facts[b] = facts[b], facts[a] })
		files["facts.csv"] = header + "\n" + strings.Join(facts, "\n") + "\n"
		after, _ := jobCase{files: files}.run(t, append([]string{"run"}, flags...)...)
		if i > 0 && after["out.csv"] != answer {
			t.Fatalf("%v gives other bytes than %v", flags, everyFlag[0])
		}
		answer = after["out.csv"]
	}
	return answer
}

func nearest(sum *big.Rat) string {
	value, _ := sum.Float64()
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func TestFloatSumsHaveTheSameBytesUnderEveryFlag(t *testing.T) {
	const shops = 300
	r := rand.New(rand.NewPCG(2, 2))
	weights := []string{"1", "-1", "0.3", "7"}
	tree := "id,parent,weight\nall,,\n"
	for shop := range shops {
		tree += fmt.Sprintf("s%d,all,%s\n", shop, weights[shop%len(weights)])
	}
	var facts []string
	quotients, mixed := new(big.Rat), new(big.Rat)
	for i := range 40_000 {
		shop, n := r.IntN(shops), r.Int64N(1<<r.IntN(53))*int64(1-2*r.IntN(2))
		written := fmt.Sprintf("0.%02d", r.IntN(100))
		value, _ := new(big.Rat).SetString(written)
		if i == 0 { // too long to be exact
			written = "0." + strings.Repeat("3", 50)
			value.SetFloat64(1.0 / 3)
		}
		facts = append(facts, fmt.Sprintf("s%d,k%d,%d,%s", shop, r.IntN(100), n, written))
		weight, _ := new(big.Rat).SetString(weights[shop%len(weights)])
		quotient := new(big.Rat).SetFloat64(float64(n) / 7)
		quotients.Add(quotients, quotient.Mul(quotient, weight))
		mixed.Add(mixed, value.Mul(value, weight))
	}
	got := oneAnswer(t, map[string]string{"shops.csv": tree, "job.yaml": `
facts: facts.csv
dimensions:
  shop: {hierarchy: shops.csv}
measures:
  quotients: sum(n / 7)
  mixed: sum(v)
  mean: mean(n / 7)
  products: sum(-v * 3)
tables:
  t: {by: [shop, kind], output: out.csv}
`}, "shop,kind,n,v", facts)
	if want := "\nall,Total," + nearest(quotients) + "," + nearest(mixed) + ","; !strings.Contains(got, want) {
		t.Errorf("the result lacks %q: %.200s", want, got)
	}
}

func TestJoinsThatAddUpFirstRoundNothing(t *testing.T) {
	const keys, partners = 20, 37
	r := rand.New(rand.NewPCG(3, 3))
	other := "key,w\n"
	var facts []string
	var own, joined [keys]big.Rat
	draw := func(sum *big.Rat) int64 {
		n := int64(math.Ldexp(r.NormFloat64(), r.IntN(50)))
		sum.Add(sum, new(big.Rat).SetFloat64(float64(n)/7))
		return n
	}
	for i := range keys * partners {
		facts = append(facts, fmt.Sprintf("%d,%d", i%keys, draw(&own[i%keys])))
		other += fmt.Sprintf("%d,%d\n", i%keys, draw(&joined[i%keys]))
	}
	got := oneAnswer(t, map[string]string{"other.csv": other, "job.yaml": `
facts: facts.csv
joins:
  other: {path: other.csv, on: facts.k = other.key, many: true}
measures:
  v: sum(v / 7)
  w: sum(w / 7)
tables:
  t: {by: [k], where: {k: [0, 3, 4, 9, 11, 12, 17]}, output: out.csv}
  whole: {by: [k], output: whole.csv}
`}, "k,v", facts)
	for _, key := range []int{0, 3, 4, 9, 11, 12, 17} {
		times := func(sum *big.Rat) string { return nearest(sum.Mul(sum, big.NewRat(partners, 1))) }
		if want := fmt.Sprintf("\n%d,%s,%s\n", key, times(&own[key]), times(&joined[key])); !strings.Contains(got, want) {
			t.Fatalf("the result lacks %q: %s", want, got)
		}
	}
}

func TestOnlyWholeSumsDecideTheForm(t *testing.T) {
	const residue = "5.551115123125783e-17"
	for _, c := range []struct{ measure, facts, want string }{
		{"sum(v)", "600000.00 600000.00 " + residue, "1200000"},
		{"sum(v)", "600000.00 600000.00 -900000.00 " + residue, "300000.00000000000000005551115123125783"},
		{"sum(v)", "9e37 9e37 -9e37 1", "90000000000000000000000000000000000001"},
		{"sum(v) * 2.5", "600000.00 " + residue, "1500000"},
		{"sum(v) * sum(v)", "0.5 " + residue, "0.2500000000000001"},
		{"round(sum(v), 2)", "600000.00 600000.00 " + residue, "1200000.00"},
		{"median(v)", "600000.00 " + residue, "300000"},
		{"mean(v)", "600000.00 600000.00 " + residue, "400000"},
	} {
		job := fmt.Sprintf("facts: facts.csv\nmeasures:\n  m: %s\ntables:\n  t: {by: [], output: out.csv}\n", c.measure)
		if got := oneAnswer(t, map[string]string{"job.yaml": job}, "v", strings.Fields(c.facts)); got != "m\n"+c.want+"\n" {
			t.Errorf("%s of %s is %q, want %s", c.measure, c.facts, got, c.want)
		}
	}
}

func TestAResidueDoesNotStopAConfidentialTable(t *testing.T) {
	got := oneAnswer(t, map[string]string{"job.yaml": `
facts: facts.csv
confidentiality: {contributor: firm, min_contributors: 3, p_percent: 10}
measures:
  v: sum(v)
tables:
  t: {by: [k], output: out.csv}
`}, "k,firm,v", strings.Fields("a,p,600000.00 a,q,600000.00 a,r,600000.00 a,s,5.551115123125783e-17 b,t,7 c,u,90000 c,v,90000 c,w,90000"))
	if !strings.Contains(got, "Total,2070007,") || strings.Contains(got, "\nb,7,") {
		t.Errorf("the total must show, and the lone firm must not: %s", got)
	}
}
