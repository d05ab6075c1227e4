package db

import (
	"context"
	"database/sql/driver"
	"errors"
)

// mostKept keeps queries that are built for each call from piling up.
const mostKept = 128

// keeping makes connections that parse each query once. For a short one, parsing takes longer than running.
type keeping struct{ driver.Connector }

func (k keeping) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := k.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn, _ := opened.(sqliteConn) // the driver's has all of these
	return &keepingConn{conn, map[string]sqliteStatement{}}, nil
}

// sqliteConn leaves out the driver's own Query and Exec, so that database/sql prepares every statement.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConn needs no lock, since database/sql holds one around each use of a connection and its statements.
type keepingConn struct {
	sqliteConn
	// idle leaves out the statements in use, so a query that is run inside its own rows gets another.
	idle map[string]sqliteStatement
}

func (c *keepingConn) PrepareContext(ctx context.Context, query string) (driver.Stmt, error) {
	statement := c.idle[query]
	if delete(c.idle, query); statement == nil {
		prepared, err := c.sqliteConn.PrepareContext(ctx, query)
		if err != nil {
			return nil, err
		}
		statement, _ = prepared.(sqliteStatement) // likewise
	}
	return lentStatement{statement, c, query}, nil
}

func (c *keepingConn) Close() (err error) {
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	c.idle = nil
	return errors.Join(err, c.sqliteConn.Close())
}

type lentStatement struct {
	sqliteStatement
	conn  *keepingConn
	query string
}

func (s lentStatement) Close() error {
	if idle := s.conn.idle; idle != nil && idle[s.query] == nil && len(idle) < mostKept {
		idle[s.query] = s.sqliteStatement
		return nil
	}
	return s.sqliteStatement.Close()
}
