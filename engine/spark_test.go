package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/marrow-olap/marrow/internal/testkit/enginetest"
)

// sparkEvents returns the cluster's event log so far.
func sparkEvents(t *testing.T) string {
	t.Helper()
	logs, err := filepath.Glob(filepath.Join(enginetest.Setting(t, "MARROW_TEST_SPARK_EVENTS"), "app-*"))
	if err != nil || len(logs) != 1 {
		t.Fatalf("got event logs %v and error %v", logs, err)
	}
	events, err := os.ReadFile(logs[0])
	must(t, err)
	return string(events)
}

func TestWorkloadsOnSpark(t *testing.T) {
	url := enginetest.Spark(t)
	for name, generate := range map[string]func(testing.TB, float64) enginetest.Workload{"cube": enginetest.Cube, "hypercube": enginetest.Hypercube} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() {
				t.Skip("it takes minutes")
			}
			w, before := generate(t, 0.1), len(sparkEvents(t))
			want, err := enginetest.Run(t.Context(), t, w.Folder, w.Job(""))
			must(t, err)
			got, err := enginetest.Run(t.Context(), t, w.Folder, w.Job(url))
			must(t, err)
			if got != want || len(want) < 1e6 {
				t.Errorf("the %d bytes from Spark differ from the local %d", len(got), len(want))
			}
			for executor := range 2 {
				task := regexp.MustCompile(fmt.Sprintf(`"SparkListenerTaskEnd".*"ShuffleMapTask".*"Executor ID":"%d".*"Records Read":\d{6}`, executor))
				eventually(t, fmt.Sprint("executor ", executor, " read facts"), func() bool { return task.MatchString(sparkEvents(t)[before:]) })
			}
		})
	}
}

func TestSparkReadsFilesStrictly(t *testing.T) {
	s := onSpark(t)
	for text, fails := range map[string]bool{
		"k;v\na;1,5\n;\nb;2\n":                   false,
		"k,v\n\"a\n1,b\",1\n\"c \"\"d\"\"\",2\n": false,
		"\ufeffk,v\r\n5\" nail,1\r\nNULL,2\r\n":  false,
		"k;v\na;1.234\n":                         true,
		"k,v,unused\na,1,x\nb,2\n":               true,
		"k,v\na,1\nb,2,3\n":                      true,
		"k,v\na,1\n\"b,2\n":                      true,
	} {
		must(t, os.WriteFile(filepath.Join(s.folder, "f.csv"), []byte(text), 0o600))
		file := twin{"path: f.csv", fmt.Sprintf("url: %q, path: f.csv", s.url)}
		localErr, remoteErr := s.agree(t, "facts: {$1}\nmeasures: {v: sum(v)}\ntables: {t: {by: [k]}}", file)
		if t.Log(remoteErr); (localErr != nil) != fails {
			t.Errorf("%q gives %v", text, localErr)
		}
	}
}
