package postgres

import (
	"crypto/tls"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
)

// withoutEnvironment hides the settings of whoever runs the test.
func withoutEnvironment(t *testing.T) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if strings.HasPrefix(name, "PG") {
			t.Setenv(name, "") // which restores it afterwards
			os.Unsetenv(name)
		}
	}
}

// route lists how a URL would be connected to, or else why it is refused.
func route(address string) string {
	config, err := parse(address)
	if err != nil {
		return err.Error()
	}
	var steps []string
	for _, a := range attempts(config) {
		step := fmt.Sprint(a.Host, ":", a.Port)
		if isEncrypted(a) {
			step += " TLS " + a.TLSConfig.ServerName
		}
		steps = append(steps, strings.TrimSpace(step))
	}
	return strings.Join(steps, ", ")
}

func TestAddressesAndEncryption(t *testing.T) {
	withoutEnvironment(t)
	for address, want := range map[string]string{
		"postgres://db.example/d?hostaddr=127.0.0.1&sslmode=verify-full": "127.0.0.1:5432 TLS db.example",
		"postgres://a:1,b:2/d?hostaddr=127.0.0.1,":                       "127.0.0.1:1 TLS a, 127.0.0.1:1, b:2 TLS b, b:2",
		"postgres://a,a/d?hostaddr=127.0.0.1,::1&sslmode=disable":        "127.0.0.1:5432, ::1:5432",
		"postgres:///d?host=/tmp&hostaddr=127.0.0.1&sslmode=verify-full": "127.0.0.1:5432 TLS 127.0.0.1",
		"host=/tmp hostaddr=127.0.0.1 sslmode=verify-full":               "127.0.0.1:5432 TLS 127.0.0.1",
		"postgres://a/d?requiressl=1":                                    "a:5432 TLS a",
		"postgres://a/d?sslmode=disable&sslcrl=x&requirepeer=x":          "a:5432",
	} {
		if got := route(address); got != want {
			t.Errorf("%s goes by %s, want %s", address, got, want)
		}
	}
}

func TestSettingsThatAreRefused(t *testing.T) {
	withoutEnvironment(t)
	for settings, want := range map[string]string{
		"gssencmode=require":               "cannot encrypt with GSSAPI",
		"sslcrl=revoked.pem":               "revoked",
		"host=/tmp&requirepeer=postgres":   "who owns a socket",
		"requiressl=1&sslmode=disable":     "contradicts",
		"hostaddr=b":                       "numeric address",
		"hostaddr=127.0.0.1,::1":           "2 addresses for 1 hosts",
		"keepalives_idle=soon":             "keepalives_idle must be a whole number",
		"ssl_min_protocol_version=TLSv9":   "must be TLSv1,",
		"ssl_max_protocol_version=TLSv1.1": "is below",
		"sslmode=perhaps":                  "sslmode",
		"password=s3cret&s3cret":           "not of the form",
		"password=s3cret%zz":               "not of the form",
	} {
		got := route("postgres://a/d?" + settings)
		if !strings.Contains(got, want) || strings.Contains(got, "s3cret") {
			t.Errorf("%s gives %q, want %q", settings, got, want)
		}
	}
	t.Setenv("PGGSSENCMODE", "require")
	if !strings.Contains(route("postgres://a/d"), "GSSAPI") || strings.Contains(route("postgres://a/d?gssencmode=disable"), "GSSAPI") {
		t.Error("the environment must count, unless the url says otherwise")
	}
}

func TestTheServerIsSentOnlyItsOwnSettings(t *testing.T) {
	withoutEnvironment(t)
	t.Setenv("PGTZ", "Asia/Tokyo")
	config, err := parse("postgres://a/d?keepalives=0&gsslib=gssapi&fallback_application_name=report&ssl_min_protocol_version=TLSv1.3&TimeZone=Europe/Paris&work_mem=1GB")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"application_name": "report", "client_encoding": "UTF8", "timezone": "Europe/Paris", "work_mem": "1GB"}
	if !maps.Equal(config.RuntimeParams, want) || config.TLSConfig.MinVersion != tls.VersionTLS13 {
		t.Errorf("got %v, and TLS from %x", config.RuntimeParams, config.TLSConfig.MinVersion)
	}
}
