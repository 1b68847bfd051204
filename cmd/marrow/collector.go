package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// paceCollector suits the garbage collector to a heap of a few large arrays. A
// small job ends before the first collection. From then on collections are cheap,
// since the arrays hold no pointers, and frequent ones keep the peak low.
func paceCollector() {
	const atFirst, later = 400, 50 // percent; 400 puts the first collection at 16 MiB
	if os.Getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(atFirst)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, later)
}
