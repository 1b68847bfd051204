package main

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/marrow-olap/marrow/job"
	"github.com/marrow-olap/marrow/query"
)

// headroom is what the heap may take beyond the budget of --memory before
// garbage is collected in earnest: hierarchies, dictionaries and buffers.
const headroom = 128 << 20

// engineFlags adds the flags that tune a run. The function that it returns gives
// the options, and starts the clock of the progress bar.
func engineFlags(command *cobra.Command, c *console) func() job.Options {
	var tuning query.Options
	flags := command.Flags()
	flags.Var(parsed(&tuning.Threads, "N", between(1, 1024)), "threads", "how many cores to use (default all)")
	flags.Var(parsed(&tuning.Memory, "SIZE", parseSize), "memory", "the budget, such as 512MiB, past which cells go to temporary files (default half the machine's)")
	flags.Var(parsed(&tuning.MaxCells, "N", between[int64](1, math.MaxInt64)), "max-cells", "the most cells that a table may have (default "+count(int64(query.DefaultMaxCells), "cell")+")")
	choiceFlag(command, &tuning.Strategy, "strategy", "how to roll up", "auto", "prune", "sweep", "push")
	return func() job.Options {
		if c.ownsProcess && tuning.Memory > 0 {
			debug.SetMemoryLimit(min(tuning.Memory, math.MaxInt64-headroom) + headroom)
		}
		if c.ownsProcess && 0 < tuning.Threads && tuning.Threads < runtime.GOMAXPROCS(0) { // the collector and the writer count too
			runtime.GOMAXPROCS(tuning.Threads)
		}
		tuning.Progress = c.showProgress()
		return job.Options{Options: tuning, Stdin: c.stdin, Stdout: c.stdout, Terminal: c.stdoutIsTerminal, Color: c.color}
	}
}

// sourceFlags adds the flags that say how files are read, as the keys of a source do.
func sourceFlags(command *cobra.Command, s *job.Source) {
	flags := command.Flags()
	choiceFlag(command, &s.Format, "format", "the format, where the extension does not give it", "csv", "tsv", "parquet", "xlsx")
	flags.StringVar(&s.Sheet, "sheet", "", "the `NAME` of the sheet, or * for all that have the header")
	flags.StringVar(&s.Delimiter, "delimiter", "", "the `CHARACTER` between fields, or tab")
	flags.Var(headerFlag(s), "header", "the line of the header, from 1, or its first and last, as in 4-6")
	flags.StringVar(&s.Encoding, "encoding", "", "the `NAME` of the encoding, such as windows-1252")
	choiceFlag(command, &s.Spelling.Decimal, "decimal", "the decimal mark", ".", ",")
	choiceFlag(command, &s.Spelling.Date, "date", "whether the day or the month comes first", "dmy", "mdy")
	flags.StringArrayVar(&s.Spelling.Missing, "missing", nil, "a `TEXT` that means no value in a column of numbers")
	flags.BoolVar(&s.Spelling.Flags, "flags", false, "drop the letters after a number or a missing mark, as in 123 p")
	flags.StringArrayVar(&s.Fill, "fill", nil, "a `COLUMN` in which an empty cell repeats the one above")
	flags.StringVar(&s.Outline, "outline", "", "the `COLUMN` whose indents become paths, such as Costs > Travel")
	flags.StringArrayVar(&s.Unique, "unique", nil, "a `COLUMN` of the key; rows that agree in all of them count once")
}

// headerFlag takes 4, or 4-6 or 4,6.
func headerFlag(s *job.Source) flagValue {
	line := between(1, math.MaxInt32)
	return flagValue{"LINE", func(value string) (err error) {
		first, last, isRange := strings.Cut(strings.Replace(value, ",", "-", 1), "-")
		s.Header, err = line(first)
		if isRange && err == nil {
			s.HeaderEnd, err = line(last)
		}
		return err
	}}
}

func choiceFlag[T ~string](command *cobra.Command, into *T, name, usage string, choices ...string) {
	parse := func(s string) (T, error) {
		if !slices.Contains(choices, s) {
			return "", fmt.Errorf("choose one of %q", choices)
		}
		return T(s), nil
	}
	command.Flags().Var(parsed(into, strings.Join(choices, "|"), parse), name, usage)
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

// A flagValue hands each occurrence of a flag to a function.
type flagValue struct {
	placeholder string
	set         func(string) error
}

func (v flagValue) Set(s string) error { return v.set(s) }
func (v flagValue) Type() string       { return v.placeholder }
func (flagValue) String() string       { return "" }

func parsed[T any](into *T, placeholder string, parse func(string) (T, error)) flagValue {
	return flagValue{placeholder, func(s string) (err error) {
		*into, err = parse(s)
		return err
	}}
}

func between[T int | int64](least, most T) func(string) (T, error) {
	return func(s string) (T, error) {
		n, err := strconv.ParseInt(strings.NewReplacer("_", "", ",", "").Replace(s), 10, 64)
		if err != nil || n < int64(least) || n > int64(most) {
			return 0, fmt.Errorf("give a whole number from %d to %d", least, most)
		}
		return T(n), nil
	}
}

// parseSize reads 512MiB, 1.5GB or 2g. A bare letter counts in powers of two.
func parseSize(s string) (int64, error) {
	digits := strings.TrimRightFunc(s, unicode.IsLetter)
	units := map[string]float64{"": 1, "b": 1}
	for i, letter := range []string{"k", "m", "g", "t"} {
		binary := math.Pow(1024, float64(i+1))
		units[letter], units[letter+"i"], units[letter+"ib"], units[letter+"b"] = binary, binary, binary, math.Pow(1000, float64(i+1))
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	size := number * units[strings.ToLower(s[len(digits):])]
	if err != nil || size < 1 || size >= math.MaxInt64 {
		return 0, errors.New("give a size such as 512MiB or 4GB")
	}
	return int64(size), nil
}

// needs accepts from least to most arguments, and else shows how the command is used.
func needs(least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("usage: %s", command.UseLine())
		}
		return nil
	}
}

const unlimited = math.MaxInt

// pairsFrom requires the arguments from that position on to be NAME=VALUE, with no name twice.
func pairsFrom(position int, into map[string]string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		for _, arg := range args[min(position, len(args)):] {
			name, value, ok := strings.Cut(arg, "=")
			if !ok || name == "" {
				return fmt.Errorf("%q is not NAME=VALUE; usage: %s", arg, command.UseLine())
			}
			if _, repeated := into[name]; repeated {
				return fmt.Errorf("%q is given twice", name)
			}
			into[name] = value
		}
		return nil
	}
}

// completeJob offers job files as the first argument.
func completeJob(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return []string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// settings are the values of --set, by name.
type settings map[string]string

// setFlag adds --set, and returns what it will fill.
func setFlag(command *cobra.Command) settings {
	s := settings{}
	command.Flags().Var(s, "set", "another value for one of the job's parameters; may be repeated")
	return s
}

func (s settings) String() string { return "" }
func (s settings) Type() string   { return "NAME=VALUE" }

func (s settings) Set(written string) error {
	name, value, ok := strings.Cut(written, "=")
	if !ok || name == "" {
		return errors.New("write it as month=2026-04")
	}
	s[name] = value
	return nil
}
