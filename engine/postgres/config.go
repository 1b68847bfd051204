package postgres

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

const (
	connectTimeout = 10 * time.Second
	// patience is how long the server has to answer a request to stop.
	patience = 2 * time.Second
)

// parse reads a URL and the environment as libpq does.
func parse(address string) (*pgconn.Config, error) {
	// Otherwise a piece of the password would be taken for a host or a database, and be shown.
	_, rest, _ := strings.Cut(address, "://")
	at := strings.LastIndexByte(rest, '@')
	if at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("in a url's user, password or settings, write @ as %40, / as %2F, ? as %3F and # as %23")
	}
	config, err := pgconn.ParseConfig(address)
	if err != nil {
		return nil, explainURL(address, err)
	}
	client := takeClientSettings(config)
	// Without a host, pgconn has prepared for a socket, and so has left out TLS.
	if client["hostaddr"] != "" && slices.ContainsFunc(attempts(config), isSocket) {
		if config, err = pgconn.ParseConfig(withHost(address, client["hostaddr"])); err != nil {
			return nil, explainURL(address, err)
		}
		takeClientSettings(config)
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.BuildContextWatcherHandler = func(c *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: c, DeadlineDelay: patience}
	}
	setSession(config.RuntimeParams, client["fallback_application_name"])
	if err := client.apply(config); err != nil {
		return nil, fmt.Errorf("the url is not valid: %w", err)
	}
	return config, nil
}

// explainURL says what is wrong without quoting the URL, as the library would.
func explainURL(address string, err error) error {
	bad, ok := errors.AsType[*pgconn.ParseConfigError](err)
	if !ok || isMalformed(address) {
		return errors.New("the url is not of the form postgres://user:password@host:port/database; in a password, write % as %25")
	}
	bad.ConnString = ""
	_, reason, _ := strings.Cut(bad.Error(), ": ")
	return errors.New("the url is not valid: " + reason)
}

// isMalformed tells bad syntax, whose error may quote a password, from a bad
// setting. With no key allowed, pgconn stops as soon as it has read the syntax,
// and only an error in that has a cause.
func isMalformed(address string) bool {
	_, err := pgconn.ParseConfigWithOptions(address, pgconn.ParseConfigOptions{ConnStringAllowedKeys: []string{}})
	return errors.Unwrap(err) != nil
}

func withHost(address, host string) string {
	switch {
	case !strings.Contains(address, "://"):
		return address + " host=" + host
	case strings.Contains(address, "?"):
		return strings.TrimSuffix(address, "&") + "&host=" + url.QueryEscape(host)
	}
	return address + "?host=" + url.QueryEscape(host)
}

// setSession completes the settings that the server is sent.
func setSession(session map[string]string, fallbackName string) {
	session["application_name"] = cmp.Or(session["application_name"], fallbackName, "marrow")
	session["client_encoding"] = "UTF8"
	// PGTZ arrives as timezone. The URL's TimeZone must replace it, not race with it.
	for name, zone := range session {
		if name != "timezone" && strings.EqualFold(name, "timezone") {
			delete(session, name)
			session["timezone"] = zone
		}
	}
	if strings.EqualFold(session["timezone"], "default") {
		delete(session, "timezone")
	}
}

// clientVariables has the settings of libpq that pgconn does not know, and would
// send to a server that refuses them. Some can also be set in the environment.
var clientVariables = map[string]string{
	"fallback_application_name": "",
	"gssencmode":                "PGGSSENCMODE",
	"hostaddr":                  "PGHOSTADDR",
	"keepalives":                "",
	"keepalives_count":          "",
	"keepalives_idle":           "",
	"keepalives_interval":       "",
	"load_balance_hosts":        "PGLOADBALANCEHOSTS",
	"requirepeer":               "PGREQUIREPEER",
	"requiressl":                "PGREQUIRESSL",
	"ssl_max_protocol_version":  "PGSSLMAXPROTOCOLVERSION",
	"ssl_min_protocol_version":  "PGSSLMINPROTOCOLVERSION",
	"sslcrl":                    "PGSSLCRL",
	"sslcrldir":                 "PGSSLCRLDIR",

	// These are ignored. They tune what is never used here, or turn on what is safer off.
	"gssdelegation": "", "gsslib": "", "replication": "", "sslcompression": "", "sslkeylogfile": "",
	"oauth_client_id": "", "oauth_client_secret": "", "oauth_issuer": "", "oauth_scope": "",
	"scram_client_key": "", "scram_server_key": "",
}

// clientSettings are the values of [clientVariables].
type clientSettings map[string]string

func takeClientSettings(config *pgconn.Config) clientSettings {
	client := clientSettings{}
	for name, variable := range clientVariables {
		value, given := config.RuntimeParams[name]
		if !given {
			value = os.Getenv(variable)
		}
		client[name] = value
		delete(config.RuntimeParams, name)
	}
	return client
}

// An attempt is one way to reach one host. Under sslmode=prefer each host has two.
type attempt = pgconn.FallbackConfig

func attempts(config *pgconn.Config) []*attempt {
	return append([]*attempt{{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}}, config.Fallbacks...)
}

func isSocket(a *attempt) bool {
	network, _ := pgconn.NetworkAddress(a.Host, a.Port)
	return network == "unix"
}

func isEncrypted(a *attempt) bool { return a.TLSConfig != nil }
func isExposed(a *attempt) bool   { return !isEncrypted(a) && !isSocket(a) }

// byHost groups attempts, keeping their order.
func byHost(all []*attempt) (hosts [][]*attempt) {
	for _, a := range all {
		if len(hosts) > 0 {
			last := &hosts[len(hosts)-1]
			first := (*last)[0]
			if len(*last) == 1 && first.Host == a.Host && isEncrypted(first) != isEncrypted(a) {
				*last = append(*last, a)
				continue
			}
		}
		hosts = append(hosts, []*attempt{a})
	}
	return hosts
}

func (c clientSettings) apply(config *pgconn.Config) error {
	all := attempts(config)
	hosts := byHost(all)
	if err := cmp.Or(c.refuseUnsafe(all), c.setAddresses(hosts), c.limitTLS(all), c.keepAlive(config)); err != nil {
		return err
	}
	if c["load_balance_hosts"] == "random" {
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
	all = slices.Concat(hosts...)
	if c["requiressl"] == "1" {
		all = slices.DeleteFunc(all, isExposed)
	}
	if len(all) == 0 {
		return errors.New("requiressl=1 contradicts sslmode=disable")
	}
	config.Host = all[0].Host
	config.Port = all[0].Port
	config.TLSConfig = all[0].TLSConfig
	config.Fallbacks = all[1:]
	return nil
}

// refuseUnsafe reports a protection that was asked for and cannot be given.
func (c clientSettings) refuseUnsafe(all []*attempt) error {
	switch {
	case !slices.Contains([]string{"", "disable", "prefer"}, c["gssencmode"]):
		return errors.New("gssencmode must be disable or prefer, since marrow cannot encrypt with GSSAPI; use sslmode=verify-full")
	case c["sslcrl"]+c["sslcrldir"] != "" && slices.ContainsFunc(all, isEncrypted):
		return errors.New("sslcrl and sslcrldir cannot be honoured, since marrow does not check whether a certificate is revoked")
	case c["requirepeer"] != "" && slices.ContainsFunc(all, isSocket):
		return errors.New("requirepeer cannot be honoured, since marrow does not check who owns a socket")
	}
	return nil
}

// setAddresses connects to hostaddr. The certificate and ~/.pgpass still go by host.
func (c clientSettings) setAddresses(hosts [][]*attempt) error {
	if c["hostaddr"] == "" {
		return nil
	}
	addresses := strings.Split(c["hostaddr"], ",")
	if len(addresses) != len(hosts) {
		return fmt.Errorf("hostaddr has %d addresses for %d hosts", len(addresses), len(hosts))
	}
	for i, address := range addresses {
		if address == "" {
			continue
		}
		if _, err := netip.ParseAddr(address); err != nil {
			return errors.New("hostaddr must be a numeric address")
		}
		for _, a := range hosts[i] {
			a.Host = address
		}
	}
	return nil
}

var tlsVersions = map[string]uint16{
	"": 0, "tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

func (c clientSettings) limitTLS(all []*attempt) error {
	least, leastOK := tlsVersions[strings.ToLower(c["ssl_min_protocol_version"])]
	most, mostOK := tlsVersions[strings.ToLower(c["ssl_max_protocol_version"])]
	if !leastOK || !mostOK {
		return errors.New("ssl_min_protocol_version and ssl_max_protocol_version must be TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3")
	}
	if most != 0 && most < cmp.Or(least, tls.VersionTLS12) {
		return errors.New("ssl_max_protocol_version is below ssl_min_protocol_version, which is TLSv1.2 unless it is set")
	}
	for _, a := range all {
		if isEncrypted(a) {
			a.TLSConfig.MinVersion = least
			a.TLSConfig.MaxVersion = most
		}
	}
	return nil
}

func (c clientSettings) keepAlive(config *pgconn.Config) error {
	numbers := map[string]int{"keepalives": 1}
	for _, name := range []string{"keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"} {
		if c[name] == "" {
			continue
		}
		number, err := strconv.Atoi(c[name])
		if err != nil {
			return fmt.Errorf("%s must be a whole number", name)
		}
		numbers[name] = number
	}
	dialer := net.Dialer{Timeout: config.ConnectTimeout, KeepAlive: -1, KeepAliveConfig: net.KeepAliveConfig{
		Enable:   numbers["keepalives"] != 0,
		Idle:     time.Duration(numbers["keepalives_idle"]) * time.Second,
		Interval: time.Duration(numbers["keepalives_interval"]) * time.Second,
		Count:    numbers["keepalives_count"],
	}}
	config.DialFunc = dialer.DialContext
	return nil
}
