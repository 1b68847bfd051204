package spark

import (
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/marrow-olap/marrow/engine"
)

func TestParse(t *testing.T) {
	for url, tls := range map[string]bool{
		"sc://cluster":                           false,
		"sc://cluster:443/;use_ssl=true":         true,
		"sc://cluster/;token=abc==":              true,
		"sc://[::1]:9/;token=abc;use_ssl=false;": false,
	} {
		if a, err := parse(url); err != nil || a.tls != tls {
			t.Errorf("%s: got TLS %v and error %v", url, a.tls, err)
		}
	}
	for _, url := range []string{
		"sc://cluster/;token=s3cret;use_ssl=false", "sc://cluster/;token=s3cret;use_ssl=yes", "sc://cluster/;token=s3cret%zz",
		"sc://cluster/token=s3cret", "sc://cluster?token=s3cret", "sc://me:s3cret@cluster", "sc://cluster:s3cret", "sc://cluster/;s3cret",
	} {
		if _, err := parse(url); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got error %v", url, err)
		}
	}
}

func refusal(t *testing.T, url string) string {
	t.Helper()
	server, err := Open(url)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	table, err := server.Source(engine.Table{Name: "t"})
	if err == nil {
		_, err = table.Columns(t.Context(), nil)
	}
	if err == nil || strings.Contains(err.Error(), "s3cret") {
		t.Fatalf("got error %v", err)
	}
	return err.Error()
}

func TestTheTokenIsSentAndNotShown(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		headers, _ := metadata.FromIncomingContext(stream.Context())
		return status.Errorf(codes.Unauthenticated, "%v of %v has expired", headers["authorization"], headers["team"])
	}))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	got := refusal(t, "sc://"+listener.Addr().String()+"/;token=s3cret==;use_ssl=false;team=a%20b")
	if want := "t: Spark: [Bearer (the token)] of [a b] has expired"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheCertificateIsChecked(t *testing.T) {
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	if got := refusal(t, "sc://"+server.Listener.Addr().String()+"/;token=s3cret"); !strings.Contains(got, "certificate") {
		t.Errorf("got %q", got)
	}
}
