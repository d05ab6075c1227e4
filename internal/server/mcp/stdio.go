package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/app"
)

// lastAnswers is how long calls may go on once the input has ended, as it does at once when a script pipes requests in.
const lastAnswers = 10 * time.Second

// Stdio serves the context's caller with some toolsets, until the input ends or the context does.
func Stdio(ctx context.Context, a *app.App, toolsets []string, in io.Reader, out io.Writer) error {
	tools, err := choose(a, toolsets)
	if err != nil {
		return err
	}
	server, err := newServer(a, tools)
	if err != nil {
		return err
	}
	messages, sound := io.Pipe()
	s := &stream{out: out, awaited: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1)}
	go func() { sound.CloseWithError(s.relay(in, sound)) }()
	return server.Run(wantedUntilDone(ctx), &sdk.IOTransport{Reader: messages, Writer: s, MaxLineLength: -1})
}

// stream lies between the client and the SDK, which would end the session at the first bad line, and drop every answer that is due when the input ends.
type stream struct {
	mu       sync.Mutex
	out      io.Writer
	awaited  map[jsonrpc.ID]bool
	answered chan struct{}
}

// relay passes on each sound line, and answers the others itself.
func (s *stream) relay(in io.Reader, sound io.Writer) error {
	lines := bufio.NewReader(in)
	for {
		line, err := readLine(lines)
		if len(line) > 0 {
			err = errors.Join(err, s.pass(line, sound))
		}
		if errors.Is(err, io.EOF) {
			s.drain()
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readLine keeps no more of a line than shows that it is too long.
func readLine(lines *bufio.Reader) (line []byte, err error) {
	for {
		piece, err := lines.ReadSlice('\n')
		if len(line) <= maxMessage {
			line = append(line, piece...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			if len(line) <= maxMessage {
				line = bytes.TrimSpace(line)
			}
			return line, err
		}
	}
}

func (s *stream) pass(line []byte, sound io.Writer) error {
	m, refusal := peek(line)
	if refusal != nil {
		_, err := s.Write(refusalOf(refusal))
		return err
	}
	s.mu.Lock()
	if delete(s.awaited, m.cancels); m.call.IsValid() {
		s.awaited[m.call] = true
	}
	s.mu.Unlock()
	_, err := sound.Write(append(line, '\n'))
	return err
}

func (s *stream) drain() {
	for limit := time.After(lastAnswers); s.isAwaited(); {
		select {
		case <-s.answered:
		case <-limit:
			return
		}
	}
}

func (s *stream) isAwaited() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.awaited) > 0
}

// Write takes one whole message, which is how the SDK writes.
func (s *stream) Write(line []byte) (int, error) {
	sent, _ := jsonrpc.DecodeMessage(line)
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer, ok := sent.(*jsonrpc.Response); ok {
		delete(s.awaited, answer.ID)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	return s.out.Write(line)
}

// Close leaves the output open, since it is the process's.
func (*stream) Close() error { return nil }
