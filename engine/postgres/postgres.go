// Package postgres reads tables and queries of PostgreSQL. All that is read
// from one [engine.Server] is read in one read-only snapshot.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/marrow-olap/marrow/engine"
)

// Open returns the server at a URL such as postgres://user@host/database. The
// URL, the PG variables of the environment and ~/.pgpass work as they do in psql.
func Open(url string) (*engine.Server, error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	return engine.NewServer(&driver{config: config}, &dialect), nil
}

var dialect = engine.Dialect{
	Name:        "PostgreSQL",
	NameQuote:   `"`,
	Literal:     literal,
	Decimal:     func(int, int) string { return "numeric" },
	Float:       "float8",
	Text:        "text",
	Bytewise:    ` COLLATE "C"`,
	Matches:     "(%s ~ %s)",
	InZone:      "(%s AT TIME ZONE %s)",
	Month:       "CAST(date_trunc('month', CAST(%s AS timestamp)) AS date)",
	MaxColumns:  1664,
	SumsWiden:   true,
	OddDecimals: true,
}

// literal means the same whatever standard_conforming_strings is set to.
func literal(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, `\`) {
		return "E" + strings.ReplaceAll(quoted, `\`, `\\`)
	}
	return quoted
}

// A driver has one connection that only holds the snapshot, and others that share it.
type driver struct {
	config *pgconn.Config

	lock     sync.Mutex
	holder   *pgconn.PgConn
	snapshot string
	idle     []*pgconn.PgConn
	closed   bool
}

const begin = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; "

// settings makes values print in the way that they are read.
func (d *driver) settings() string {
	settings := "SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; SET LOCAL idle_in_transaction_session_timeout = 0; "
	if d.config.RuntimeParams["timezone"] != "" {
		return settings
	}
	// The server knows best whether something like options=-c TimeZone=… has chosen a zone.
	return settings + "SELECT set_config(name, 'UTC', true) FROM pg_catalog.pg_settings WHERE name = 'TimeZone' AND source <> 'client'; "
}

// connect opens a connection, and returns what the last of some statements gave.
func (d *driver) connect(ctx context.Context, statements string) (*pgconn.PgConn, *pgconn.Result, error) {
	conn, err := pgconn.ConnectConfig(ctx, d.config)
	if err != nil {
		return nil, nil, errors.New(strings.Join(strings.Fields(err.Error()), " "))
	}
	results, err := conn.Exec(ctx, statements).ReadAll()
	if err != nil {
		hangUp(conn)
		return nil, nil, err
	}
	return conn, results[len(results)-1], nil
}

func (d *driver) acquire(ctx context.Context) (*pgconn.PgConn, error) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.closed {
		return nil, errors.New("the connection has been closed")
	}
	if last := len(d.idle) - 1; last >= 0 {
		conn := d.idle[last]
		d.idle = d.idle[:last]
		return conn, nil
	}
	if d.holder == nil {
		conn, result, err := d.connect(ctx, begin+d.settings()+"SELECT pg_export_snapshot()")
		if err != nil {
			return nil, err
		}
		d.holder, d.snapshot = conn, string(result.Rows[0][0])
	}
	conn, _, err := d.connect(ctx, begin+"SET TRANSACTION SNAPSHOT "+literal(d.snapshot)+"; "+d.settings())
	return conn, err
}

// with lends a connection. After an error its transaction is of no more use.
func (d *driver) with(ctx context.Context, use func(*pgconn.PgConn) error) error {
	conn, err := d.acquire(ctx)
	if err != nil {
		return err
	}
	err = use(conn)
	d.lock.Lock()
	defer d.lock.Unlock()
	if err != nil || d.closed || ctx.Err() != nil {
		hangUp(conn)
	} else {
		d.idle = append(d.idle, conn)
	}
	if _, told := errors.AsType[*pgconn.PgError](err); err != nil && !told {
		return fmt.Errorf("the connection was lost: %w", err)
	}
	return err
}

func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_ = conn.Close(ctx) // nothing was written, so nothing can be lost
}

func (d *driver) Close() {
	d.lock.Lock()
	defer d.lock.Unlock()
	for _, conn := range slices.Concat(d.idle, []*pgconn.PgConn{d.holder}) {
		if conn != nil {
			hangUp(conn)
		}
	}
	d.holder, d.idle, d.closed = nil, nil, true
}

func (d *driver) Query(ctx context.Context, statement string, row func(fields [][]byte) error) error {
	return d.with(ctx, func(conn *pgconn.PgConn) error {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		result := conn.ExecParams(ctx, statement, nil, nil, nil, nil)
		var failure error
		for failure == nil && result.NextRow() {
			failure = row(result.Values())
		}
		if failure != nil {
			cancel()
		}
		_, err := result.Close()
		return cmp.Or(failure, err)
	})
}

func (d *driver) Describe(ctx context.Context, statement string) (columns []engine.Column, err error) {
	err = d.with(ctx, func(conn *pgconn.PgConn) error {
		description, err := conn.Prepare(ctx, "", statement, nil)
		if err != nil {
			return err
		}
		for _, field := range description.Fields {
			columns = append(columns, column(field))
		}
		return markDenied(ctx, conn, description.Fields, columns)
	})
	return columns, err
}

// markDenied finds the columns that the role may not select.
func markDenied(ctx context.Context, conn *pgconn.PgConn, fields []pgconn.FieldDescription, columns []engine.Column) error {
	var origins []string
	for i, field := range fields {
		if field.TableOID != 0 {
			origins = append(origins, fmt.Sprintf("(%d, %d, %d)", i, field.TableOID, int16(field.TableAttributeNumber)))
		}
	}
	if origins == nil {
		return nil
	}
	statement := "SELECT position FROM (VALUES " + strings.Join(origins, ", ") + ") AS origins (position, relation, attribute) " +
		"WHERE NOT has_column_privilege(CAST(relation AS oid), CAST(attribute AS smallint), 'SELECT')"
	result := conn.ExecParams(ctx, statement, nil, nil, nil, nil).Read()
	for _, row := range result.Rows {
		i, err := strconv.Atoi(string(row[0]))
		if err != nil {
			return err
		}
		columns[i].Denied = true
	}
	return result.Err
}

// types has the fixed ids of the built-in types that are not read as text.
var types = map[uint32]engine.Column{
	16:   {Type: engine.Boolean},
	20:   {Type: engine.Integer, Digits: 19},
	21:   {Type: engine.Integer, Digits: 5},
	23:   {Type: engine.Integer, Digits: 10},
	700:  {Type: engine.Float32},
	701:  {Type: engine.Float64},
	790:  {Type: engine.Decimal, Cast: "numeric"}, // money, which would print as the locale has it
	1082: {Type: engine.Date},
	1114: {Type: engine.Timestamp},
	1184: {Type: engine.Timestamp, Instant: true},
	1700: {Type: engine.Decimal},
}

func column(field pgconn.FieldDescription) engine.Column {
	c := types[field.DataTypeOID]
	c.Name = field.Name
	// The modifier of a numeric is 4 more than its precision and an 11-bit signed scale.
	if modifier := field.TypeModifier - 4; c.Type == engine.Decimal && modifier >= 0 {
		c.Digits, c.Scale = int(modifier>>16), max(0, int(modifier<<21>>21))
	}
	return c
}
