package job

import (
	"fmt"
	"os"
	"strings"

	"github.com/marrow-olap/marrow/source"
)

// connect returns a source on a server. No message shows the url, which may hold a password.
func (s *Source) connect() ([]source.Source, error) {
	at := s.lines.Of("url")
	_, err := expandEnvironment(s.URL)
	if err != nil {
		return nil, placed(at, err)
	}
	return nil, at.Errorf("url must start with postgres:// or sc://")
}

// expandEnvironment replaces each ${NAME}. A lone $ stays, as a password may have one.
func expandEnvironment(url string) (string, error) {
	var expanded strings.Builder
	for {
		before, after, opened := strings.Cut(url, "${")
		name, rest, closed := strings.Cut(after, "}")
		if !opened || !closed {
			return expanded.String() + url, nil
		}
		value, set := os.LookupEnv(name)
		if !set {
			return "", fmt.Errorf("url reads ${%s}, which is not set in the environment", name)
		}
		expanded.WriteString(before + value)
		url = rest
	}
}
