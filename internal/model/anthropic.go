package model

import (
	"encoding/json"
	"strings"

	"assay.example/assay/internal/egress"
)

func anthropicRequest(s *server, r Request) (egress.Request, object) {
	var messages, tools []object
	for _, m := range r.Messages {
		if m.Assistant {
			messages = append(messages, object{"role": "assistant", "content": anthropicTurn(m, m.nativeTo(s))})
			continue
		}
		var content []object
		for _, result := range m.Results {
			content = append(content, object{"type": "tool_result", "tool_use_id": result.CallID, "content": result.Text, "is_error": result.Failed})
		}
		if m.Text != "" {
			content = append(content, object{"type": "text", "text": m.Text})
		}
		messages = append(messages, object{"role": "user", "content": content})
	}
	body := object{"model": s.Name, "messages": messages, "max_tokens": r.MaxOutput, "stream": true}
	if r.System != "" {
		body["system"] = r.System
	}
	for _, t := range r.Tools {
		tools = append(tools, object{"name": t.Name, "description": t.Description, "input_schema": portable(t.Schema)})
		body["tools"] = tools
	}
	return egress.Request{URL: s.address("v1", "messages"), Key: s.key("X-Api-Key", ""), Header: map[string]string{"Anthropic-Version": "2023-06-01"}}, body
}

// anthropicTurn keeps the blocks in the order that they came. A null among them marks a call's place.
func anthropicTurn(m Message, native *Native) (content []any) {
	calls := m.Calls
	nextCall := func() {
		content = append(content, object{"type": "tool_use", "id": calls[0].ID, "name": calls[0].Name, "input": calls[0].arguments()})
		calls = calls[1:]
	}
	if native != nil {
		for _, part := range native.Parts {
			if string(part) != "null" {
				content = append(content, part)
			} else if len(calls) > 0 {
				nextCall()
			}
		}
	} else if strings.TrimSpace(m.Text) != "" {
		content = append(content, object{"type": "text", "text": m.Text})
	}
	for len(calls) > 0 {
		nextCall()
	}
	return content
}

// anthropicBlock is a block's start, or a part of one.
type anthropicBlock struct {
	Type, Text, Thinking, Signature, Data, ID, Name string
	Input                                           json.RawMessage
	PartialJSON                                     string `json:"partial_json"`
	StopReason                                      string `json:"stop_reason"`
}

type anthropicUsage struct {
	Input   int `json:"input_tokens"`
	Output  int `json:"output_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
}

type anthropicEvent struct {
	Type    string
	Index   int
	Block   anthropicBlock `json:"content_block"`
	Delta   anthropicBlock
	Usage   anthropicUsage
	Message struct{ Usage anthropicUsage }
	// A reply that is not streamed has these.
	Content    []anthropicBlock
	StopReason string `json:"stop_reason"`
}

type anthropicStream struct {
	*draft
	blocks  []*openBlock
	byIndex map[int]*openBlock
}

type openBlock struct {
	anthropicBlock
	written strings.Builder
	call    *draftCall
}

func anthropicReader(d *draft) func([]byte) error {
	s := &anthropicStream{draft: d, byIndex: map[int]*openBlock{}}
	d.native = s.parts
	return s.read
}

func (s *anthropicStream) read(data []byte) error {
	var event anthropicEvent
	if err := decode(data, &event); err != nil {
		return err
	}
	for _, u := range []anthropicUsage{event.Message.Usage, event.Usage} {
		s.usage = Usage{Input: max(s.usage.Input, u.Input+u.Read+u.Written), Output: max(s.usage.Output, u.Output), Cached: max(s.usage.Cached, u.Read)}
	}
	switch event.Type {
	case "content_block_start":
		s.byIndex[event.Index] = s.open(event.Block)
	case "content_block_delta":
		if s.byIndex[event.Index] == nil {
			s.byIndex[event.Index] = s.open(anthropicBlock{Type: "text"})
		}
		s.extend(s.byIndex[event.Index], event.Delta)
	case "message_stop":
		s.finished = true
		return errEnough
	case "message":
		for _, block := range event.Content {
			s.open(block)
		}
	}
	switch reason := event.Delta.StopReason + event.StopReason; reason {
	case "":
		return nil
	case "max_tokens", "model_context_window_exceeded":
		s.cutShort = true
	case "refusal", "schema_enforcement_failed":
		s.withheld = reason
	}
	s.finished = true
	return nil
}

func (s *anthropicStream) open(start anthropicBlock) *openBlock {
	block := &openBlock{anthropicBlock: anthropicBlock{Type: start.Type, Data: start.Data}}
	if s.blocks = append(s.blocks, block); start.Type == "tool_use" {
		// A streamed call starts with an empty object, which its parts then replace.
		if block.call = s.addCall(start.ID, start.Name); string(start.Input) != "{}" {
			start.PartialJSON = string(start.Input)
		}
	}
	s.extend(block, start)
	return block
}

func (s *anthropicStream) extend(block *openBlock, delta anthropicBlock) {
	block.written.WriteString(delta.Text + delta.Thinking)
	if delta.Signature != "" {
		block.Signature = delta.Signature
	}
	s.addThinking(delta.Thinking)
	if s.addText(delta.Text); block.call != nil {
		s.addArguments(block.call, delta.PartialJSON)
	}
}

func (s *anthropicStream) parts() []json.RawMessage {
	var parts []object
	thought := false
	for _, block := range s.blocks {
		switch text := block.written.String(); {
		case block.Type == "thinking" && block.Signature != "":
			parts, thought = append(parts, object{"type": block.Type, "thinking": text, "signature": block.Signature}), true
		case block.Type == "redacted_thinking":
			parts, thought = append(parts, object{"type": block.Type, "data": block.Data}), true
		case block.Type == "text" && strings.TrimSpace(text) != "":
			parts = append(parts, object{"type": block.Type, "text": text})
		case block.call != nil:
			parts = append(parts, nil)
		}
	}
	if !thought {
		return nil
	}
	return encodeParts(parts)
}
