package spark

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/marrow-olap/marrow/engine"
)

func TestParse(t *testing.T) {
	for url, secure := range map[string]bool{
		"sc://cluster":                           false,
		"sc://cluster:443/;use_ssl=true":         true,
		"sc://cluster/;token=abc==":              true,
		"sc://[::1]:9/;token=abc;use_ssl=false;": false,
	} {
		if a, err := parse(url); err != nil || a.tls != secure {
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

// listen starts a server that refuses every call, and tells the headers it got.
func listen(t *testing.T, options ...grpc.ServerOption) (address string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(append(options, grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		headers, _ := metadata.FromIncomingContext(stream.Context())
		return status.Errorf(codes.Unauthenticated, "%v of %v has expired", headers["authorization"], headers["team"])
	}))...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return listener.Addr().String()
}

func TestTheTokenIsSentAndNotShown(t *testing.T) {
	got := refusal(t, "sc://"+listen(t)+"/;token=s3cret==;use_ssl=false;team=a%20b")
	if want := "t: Spark: [Bearer (the token)] of [a b] has expired"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func newCertificate() (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	fields := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, fields, fields, key.Public(), key)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}, err
}

// trusted is made once, as a process reads the system's certificates only once.
var trusted = sync.OnceValues(newCertificate)

func TestTLS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE may not replace the system's certificates here")
	}
	known, errKnown := trusted()
	unknown, errUnknown := newCertificate()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	errRoots := os.WriteFile(roots, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: known.Certificate[0]}), 0o600)
	if err := errors.Join(errKnown, errUnknown, errRoots); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", roots)
	serve := func(c tls.Certificate) string {
		return "sc://" + listen(t, grpc.Creds(credentials.NewServerTLSFromCert(&c)))
	}
	for url, want := range map[string]string{
		serve(known) + "/;use_ssl=true;team=a": "[] of [a] has expired",
		serve(known) + "/;token=s3cret":        "[Bearer (the token)] of [] has expired",
		serve(unknown) + "/;token=s3cret":      "certificate",
		"sc://" + listen(t) + "/;token=s3cret": "cannot be reached",
	} {
		if got := refusal(t, url); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
