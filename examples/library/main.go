// Library rolls up a slice of structs over two hierarchies.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

type place struct{ code, in string }

type sale struct {
	town, product string
	cents         int64
}

var (
	places = []place{{"France", "World"}, {"Lyon", "France"}, {"Paris", "France"}, {"Japan", "World"}, {"Osaka", "Japan"}}
	sales  = []sale{{"Lyon", "Food:Bread", 1200}, {"Paris", "Food:Cheese", 3000}, {"Osaka", "Books", 700}}
)

func main() {
	geo, err := factory.FromParents("geo", places, func(p place) factory.Link { return factory.Link{ID: p.code, Parent: p.in} })
	check(err)
	product, err := factory.FromPaths("product", sales, func(s sale) string { return s.product }, ":")
	check(err)
	space, err := skeleton.NewSpace(geo, product)
	check(err)
	facts := factory.Facts(space, sales, func(s sale) ([]string, int64) { return []string{s.town, s.product}, s.cents })
	totals, err := rollup.Run(context.Background(), facts, rollup.Sum[int64](), rollup.Options{})
	check(err)
	for key, cents := range totals.All() {
		fmt.Println(key, cents)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
