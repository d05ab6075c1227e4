package model

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"assay.example/assay/internal/lazy"
)

const (
	maxCalls = 32
	// bytesPerToken is far more than any tokenizer gets into one on average.
	bytesPerToken = 32
	// maxCounted keeps a server's counts within what can be summed.
	maxCounted = 1 << 30
)

// draft is a reply as it arrives.
type draft struct {
	// limit is the output's cap in tokens, and size what has come in bytes.
	limit, size int

	text, thinking strings.Builder
	calls          []*draftCall
	// native gives the provider's own form of the turn, if it has one.
	native func() []json.RawMessage
	usage  Usage

	// sent is true if the server may have worked on the request.
	sent, finished, cutShort bool
	// withheld is the provider's reason for giving no answer.
	withheld string
}

type draftCall struct {
	id, name  string
	arguments []byte
	// parameters stand for the arguments in a call that was written as XML.
	parameters map[string]string
}

func (d *draft) addText(text string) {
	d.size += len(text)
	d.text.WriteString(text)
}

func (d *draft) addThinking(text string) {
	d.size += len(text)
	d.thinking.WriteString(text)
}

func (d *draft) addCall(id, name string) *draftCall {
	d.size += 1 + len(name)
	d.calls = append(d.calls, &draftCall{id: id, name: name})
	return d.calls[len(d.calls)-1]
}

func (d *draft) addArguments(call *draftCall, part string) {
	d.size += len(part)
	call.arguments = append(call.arguments, part...)
}

// checkSize stops a server that ignores the cap on output.
func (d *draft) checkSize() error {
	if len(d.calls) > maxCalls {
		return fmt.Errorf("it made more than %d calls in one turn", maxCalls)
	}
	if d.size > max(d.limit, defaultOutput)*bytesPerToken {
		return fmt.Errorf("it wrote far past its limit of %d tokens", d.limit)
	}
	return nil
}

// used is the server's count, or an estimate of what it did not count.
func (d *draft) used(r Request) Usage {
	u := Usage{Calls: 1}
	if !d.sent {
		return u
	}
	u.Input, u.Output = min(d.usage.Input, maxCounted), min(d.usage.Output, maxCounted)
	if u.Input <= 0 {
		u.Input, u.Estimated = Estimate(r), true
	}
	if u.Output <= 0 || !d.finished {
		u.Output, u.Estimated = EstimateText(d.text.String())+EstimateText(d.thinking.String()), true
		for _, call := range d.calls {
			u.Output += EstimateText(call.name + string(call.arguments))
		}
	}
	u.Cached = min(max(d.usage.Cached, 0), u.Input)
	return u
}

// message makes the finished turn: text without thinking, and calls that can be answered.
func (d *draft) message(model string, r Request) (Message, error) {
	if d.withheld != "" {
		return Message{}, fmt.Errorf("the provider withheld the answer (%.60s)", d.withheld)
	}
	text, thinking := withoutThinking(d.text.String())
	text, strays := withoutCalls(text, r.Tools)
	m := Message{Assistant: true, Text: strings.TrimSpace(text)}
	calls := d.calls
	if len(calls) == 0 {
		if calls = strays; len(calls) == 0 && m.Text == "" && !d.cutShort {
			_, calls = withoutCalls(d.thinking.String()+thinking, r.Tools)
		}
	}
	taken := map[string]bool{}
	for _, earlier := range r.Messages {
		for _, call := range earlier.Calls {
			taken[call.ID] = true
		}
	}
	for _, call := range calls[:min(len(calls), maxCalls)] {
		m.Calls = append(m.Calls, call.checked(r.Tools, taken))
	}
	if m.Text == "" && len(m.Calls) == 0 && !d.cutShort {
		return m, errors.New("its reply is empty")
	}
	if d.native != nil && len(m.Calls) == len(d.calls) {
		if parts := d.native(); len(parts) > 0 {
			m.Native = &Native{Model: model, Parts: parts}
		}
	}
	return m, nil
}

var (
	portableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	portableID   = lazy.Regexp(`^[A-Za-z0-9_.:-]{1,128}$`)
)

func (c *draftCall) checked(offered []Tool, taken map[string]bool) Call {
	call := Call{ID: c.id, Name: c.name, Arguments: json.RawMessage("{}")}
	if !portableID().MatchString(call.ID) || taken[call.ID] {
		call.ID = rand.Text()[:9] // Mistral's templates take no other length
	}
	taken[call.ID] = true
	tool, known := find(offered, c.name)
	if c.parameters != nil {
		c.arguments = typed(c.parameters, tool)
	}
	arguments, readable := asObject(c.arguments)
	switch {
	case !portableName().MatchString(c.name):
		call.Name, call.Problem = "unreadable_call", "The call could not be read. Name one of the tools, and give its arguments as one JSON object."
	case !known:
		call.Problem = "There is no tool named " + c.name + "."
	case !readable:
		call.Problem = "The arguments are not one valid JSON object. Make the call again."
	default:
		call.Arguments = arguments
	}
	return call
}

func find(tools []Tool, name string) (Tool, bool) {
	for _, t := range tools {
		if t.Name == name {
			return t, true
		}
	}
	return Tool{}, false
}

// asObject reads arguments that are an object, nothing, or an object encoded once more.
func asObject(arguments []byte) (json.RawMessage, bool) {
	text := string(arguments)
	_ = json.Unmarshal(arguments, &text) // only a string, which changes it, can be so decoded
	if text = cmp.Or(strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), "null"); text == "null" {
		text = "{}"
	}
	return json.RawMessage(text), text[0] == '{' && json.Valid([]byte(text))
}
