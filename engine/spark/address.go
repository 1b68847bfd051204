package spark

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"strings"

	"google.golang.org/grpc/metadata"
)

// An address is what a URL says. The client library's own parser is not used,
// because it ignores use_ssl and drops a token that ends in an equals sign.
type address struct {
	host                          string // with the port
	tls                           bool
	token, user, agent, sessionID string
	headers                       metadata.MD
}

func parse(written string) (address, error) {
	base, list, _ := strings.Cut(written, ";")
	parsed, err := url.Parse(base)
	if err != nil || parsed.Scheme != "sc" || parsed.Hostname() == "" || parsed.User != nil || len(parsed.Path)+len(parsed.RawQuery) > 1 {
		return address{}, errForm
	}
	given := map[string]string{}
	for setting := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ';' }) {
		name, value, ok := strings.Cut(setting, "=")
		if given[strings.ToLower(name)], err = url.PathUnescape(value); err != nil || !ok {
			return address{}, errForm
		}
	}
	take := func(name string) string {
		defer delete(given, name)
		return given[name]
	}
	token, ssl := take("token"), strings.ToLower(take("use_ssl"))
	a := address{
		host: net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "15002")), tls: ssl == "true" || token != "" && ssl == "",
		token: token, user: cmp.Or(take("user_id"), os.Getenv("USER"), "marrow"), agent: cmp.Or(take("user_agent"), "marrow"), sessionID: take("session_id"),
	}
	a.headers = metadata.New(given)
	switch isLocal := parsed.Hostname() == "localhost" || net.ParseIP(parsed.Hostname()).IsLoopback(); {
	case ssl != "" && ssl != "true" && ssl != "false":
		return address{}, errors.New("in the url, use_ssl must be true or false")
	case token != "" && !a.tls && !isLocal:
		return address{}, errors.New("a token is sent to another machine only over TLS; take use_ssl=false out of the url")
	case token != "":
		a.headers.Set("authorization", "Bearer "+token)
	}
	return a, nil
}

// errForm does not quote the URL, which may hold a token.
var errForm = errors.New("the url is not of the form sc://host:port/;setting=value;setting=value")
