package routes

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/marrow-olap/marrow/engine/postgres"
	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
	"github.com/marrow-olap/marrow/job"
	tocsv "github.com/marrow-olap/marrow/output/csv"
	"github.com/marrow-olap/marrow/query"
	"github.com/marrow-olap/marrow/rollup"
)

var (
	seed   = flag.Uint64("seed", 1, "of the first round")
	rounds = flag.Uint64("rounds", 5, "of new facts, each with the next seed")
)

const jobsPerRound = 12

func TestOneAnswerByEveryRoute(t *testing.T) {
	asked, answered := 0, 0
	for round := range *rounds {
		t.Run(fmt.Sprint("seed ", *seed+round), func(t *testing.T) {
			s := newStore(t, *seed+round)
			facts := s.facts()
			plain, inputs := s.csv(facts), s.layouts(facts)
			for range jobsPerRound {
				asked++
				if s.compare(s.question(t), plain, inputs) {
					answered++
				}
			}
			if t.Failed() && testing.Verbose() {
				t.Logf("the facts are %v\n%s", facts.columns, delimited(t, facts.rows, ','))
			}
		})
	}
	if t.Logf("%d of %d jobs have an answer", answered, asked); answered < asked/2 {
		t.Error("the others fail by every route, and so prove little")
	}
}

func newStore(t *testing.T, seed uint64) *store {
	s := &store{dice: dice{rand.New(rand.NewPCG(seed, 0))}, t: t}
	if os.Getenv("MARROW_TEST_POSTGRES") != "" {
		s.database = enginetest.Postgres(t)
		var err error
		s.server, err = postgres.Open(s.database.URL)
		must(t, err)
		t.Cleanup(s.server.Close)
	}
	return s
}

// compare asks a question of all the inputs, and reports whether it has an answer.
func (s *store) compare(q question, plain input, inputs []input) bool {
	want, wantErr := s.byLibrary(q, plain, query.Options{Threads: 1})
	for _, in := range inputs {
		options := query.Options{Threads: 1 + s.IntN(4)}
		options.Strategy = pick[rollup.Strategy](s.dice, "auto", "prune", "sweep", "push")
		if !in.isJoined {
			options.Memory = pick[int64](s.dice, 0, 1)
		}
		front, ask := "the library", s.byLibrary
		if in.keys != nil && s.IntN(4) == 0 {
			front, ask = "a job", s.byJob
		}
		got, err := ask(q, in, options)
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			s.t.Errorf("%v\nby %s with %d threads, %s and memory %d, from %s:\n%s%v\nbut from %s:\n%s%v",
				q.file, front, options.Threads, options.Strategy, options.Memory, in.name, got, err, plain.name, want, wantErr)
			break
		}
	}
	return wantErr == nil
}

// byLibrary prints the tables as a job does.
func (s *store) byLibrary(q question, in input, options query.Options) (string, error) {
	q.plan.Facts = in.source
	outcome, err := query.Run(s.t.Context(), &q.plan, options)
	if err != nil {
		return "", err
	}
	defer outcome.Close()
	var out bytes.Buffer
	for i, table := range outcome.Tables {
		if i > 0 {
			fmt.Fprintln(&out)
		}
		if len(outcome.Tables) > 1 {
			fmt.Fprintln(&out, "#", q.plan.Tables[i].Name)
		}
		if err := tocsv.Write(s.t.Context(), &out, table.Result, tocsv.Options{}); err != nil {
			return "", err
		}
	}
	return out.String(), nil
}

func (s *store) byJob(q question, in input, options query.Options) (string, error) {
	file := maps.Clone(q.file)
	file["facts"] = in.keys
	if in.joins != nil {
		file["joins"] = in.joins
	}
	text, err := json.Marshal(file) // which is YAML too
	must(s.t, err)
	j, err := job.Load(save(s.t, "job.yaml", text))
	if err != nil {
		return "", err
	}
	var out bytes.Buffer
	_, err = j.Run(s.t.Context(), job.Options{Options: options, Stdout: &out})
	return out.String(), err
}
