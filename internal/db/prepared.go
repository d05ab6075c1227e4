package db

import (
	"context"
	"database/sql"
	"sync"
)

// Prepared is a database that parses each query once. For a short query, parsing takes longer than running.
type Prepared struct {
	*sql.DB

	mu         sync.Mutex
	statements map[string]*sql.Stmt
}

// mostPrepared keeps queries that are built for each call from piling up.
const mostPrepared = 128

// QueryContext is [sql.DB.QueryContext].
func (p *Prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := p.statement(ctx, query)
	if statement == nil && err == nil {
		return p.DB.QueryContext(ctx, query, args...)
	} else if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args...)
}

func (p *Prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.statements[query]; known != nil || len(p.statements) >= mostPrepared {
		return known, nil
	} else if p.statements == nil {
		p.statements = map[string]*sql.Stmt{}
	}
	statement, err := p.PrepareContext(ctx, query)
	if err == nil {
		p.statements[query] = statement
	}
	return statement, err
}
