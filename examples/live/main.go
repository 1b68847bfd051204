// Live watches the requests of some servers in a live cube. Each server adds its
// requests as they come, while a dashboard takes snapshots.
package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/marrow-olap/marrow/factory"
	"github.com/marrow-olap/marrow/rollup"
	"github.com/marrow-olap/marrow/skeleton"
)

var (
	servers = []string{"europe/paris-1", "europe/paris-2", "europe/oslo-1", "asia/osaka-1"}
	routes  = []string{"shop/cart", "shop/checkout", "search"}
)

// traffic is any number of requests.
type traffic struct {
	requests       int
	total, slowest time.Duration
}

func merge(a, b traffic) traffic {
	return traffic{a.requests + b.requests, a.total + b.total, max(a.slowest, b.slowest)}
}

func main() {
	itself := func(path string) string { return path }
	server, err := factory.FromPaths("server", servers, itself, "/")
	check(err)
	route, err := factory.FromPaths("route", routes, itself, "/")
	check(err)
	space, err := skeleton.NewSpace(server, route)
	check(err)
	cube, err := rollup.NewLive(space, rollup.Merge(merge))
	check(err)

	var serving sync.WaitGroup
	for _, name := range servers {
		serving.Go(func() { serve(cube, space, name) })
	}
	for range 2 {
		time.Sleep(50 * time.Millisecond)
		show(cube.Snapshot())
	}
	serving.Wait()
	show(cube.Snapshot())
}

func serve(cube *rollup.Live[traffic], space *skeleton.Space, server string) {
	for range 100 {
		took := rand.N(3 * time.Millisecond)
		time.Sleep(took)
		key, err := space.Find(server, routes[rand.IntN(len(routes))])
		check(err)
		check(cube.Add(key, traffic{1, took, took}))
	}
}

// show prints the top two levels. In a snapshot they add up, whatever is being added meanwhile.
func show(snapshot *rollup.Snapshot[traffic]) {
	for cell, err := range snapshot.All() {
		check(err)
		if t := cell.Value; cell.Key.At(0).Depth()+cell.Key.At(1).Depth() <= 1 {
			fmt.Printf("%-14v %4d requests, mean %.1f ms, slowest %.1f ms\n",
				cell.Key, t.requests, 1000*t.total.Seconds()/float64(t.requests), 1000*t.slowest.Seconds())
		}
	}
	fmt.Println()
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
