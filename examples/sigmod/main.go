// Sigmod answers the join queries of the SIGMOD 2018 programming contest.
//
// Standard input names the files of the relations, one a line, up to a line
// "Done". Then come batches of queries, each ended by a line "F":
//
//	3 0 1|0.2=1.0&0.1=2.0&0.2>3499|1.2 0.1
//
// That joins relations 3, 0 and 1, and sums two columns. In 1.2, 1 is a position
// in the query's own list of relations and 2 is a column. Each query gets a line
// of sums, with NULL where nothing matches.
package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	"github.com/marrow-olap/marrow/query"
)

func main() {
	if err := run(context.Background(), os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, in io.Reader, out io.Writer) error {
	var db database
	lines := bufio.NewScanner(in)
	for lines.Scan() && lines.Text() != "Done" {
		relation, err := readRelation(lines.Text())
		if err != nil {
			return err
		}
		db.relations = append(db.relations, relation)
	}
	var batch query.Plan
	for lines.Scan() {
		if lines.Text() == "F" {
			if err := answer(ctx, &batch, out); err != nil {
				return err
			}
			batch = query.Plan{}
		} else if err := db.addQuery(&batch, lines.Text()); err != nil {
			return fmt.Errorf("query %q: %w", lines.Text(), err)
		}
	}
	if err := lines.Err(); err != nil {
		return err
	}
	return answer(ctx, &batch, out)
}

// answer runs a batch of queries together, and prints a line for each.
func answer(ctx context.Context, batch *query.Plan, out io.Writer) error {
	if len(batch.Tables) == 0 {
		return nil
	}
	outcome, err := query.Run(ctx, batch, query.Options{})
	if err != nil {
		return err
	}
	defer outcome.Close()
	for _, table := range outcome.Tables {
		err := table.Result.Each(ctx, func(row *query.Block) error {
			sums := make([]string, len(row.Values))
			for i, sum := range row.Values {
				if sums[i] = "NULL"; !sum.Numbers.IsEmpty(0) {
					sums[i] = sum.Numbers.Decimal(0).String()
				}
			}
			_, err := fmt.Fprintln(out, strings.Join(sums, " "))
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
