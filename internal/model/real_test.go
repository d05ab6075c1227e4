package model_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"assay.example/assay/internal/config"
	"assay.example/assay/internal/egress"
	"assay.example/assay/internal/model"
	"assay.example/assay/internal/testkit"
)

// These run against what `make model` serves, which speaks Anthropic's protocol too.
func TestARealModel(t *testing.T) {
	for _, provider := range []string{config.OpenAI, config.Anthropic} {
		t.Run(provider, func(t *testing.T) {
			session := testkit.NewApp(t, testkit.RealModel(t, "model_provider="+provider)...).Models().Start()
			r := model.Request{Messages: []model.Message{model.User("Call the lookup tool for Heartbleed.")}, Tools: lookup, MaxOutput: 60}
			reply, err := session.Complete(t.Context(), model.Retrieval, r)
			if testkit.Must(t, err); len(reply.Message.Calls) == 0 || reply.Message.Calls[0].Problem != "" {
				t.Fatalf("it gave %+v", reply.Message)
			}
			r.Messages = append(r.Messages, reply.Message, model.Message{Results: []model.Result{{CallID: reply.Message.Calls[0].ID, Text: "It is a flaw in OpenSSL."}}})
			r.Tools, r.MaxOutput = nil, 4
			r.Messages = append(r.Messages, model.User("Describe it at length."))
			reply, err = session.Complete(t.Context(), model.Retrieval, r)
			if testkit.Must(t, err); !reply.CutShort || reply.Message.Text == "" {
				t.Errorf("it gave %+v", reply)
			}
			if used := reply.Usage; used.Estimated || used.Output != 4 || used.Input < 30 || used.Input > model.Estimate(r) {
				t.Errorf("it used %+v, of an estimated %d", used, model.Estimate(r))
			}
		})
	}
}

func TestARealServersWindow(t *testing.T) {
	window := testkit.NewApp(t, testkit.RealModel(t)...).Models().Start().Describe(t.Context(), model.Writer).Context
	session := testkit.NewApp(t, testkit.RealModel(t, "model_context=90000")...).Models().Start()
	_, err := session.Complete(t.Context(), model.Writer, model.Request{Messages: []model.Message{model.User(strings.Repeat("word ", window+1))}})
	if learnt := session.Describe(t.Context(), model.Writer).Context; !errors.Is(err, model.ErrOverflow) || learnt != window {
		t.Errorf("it told of %d tokens, and then of %d: %v", window, learnt, err)
	}
}

func TestTheEstimateErrsHighBesideARealTokenizer(t *testing.T) {
	testkit.RealModel(t)
	manual, err := os.ReadFile("../../docs/triage.md")
	testkit.Must(t, err)
	var hashes []byte
	for i := range 20 {
		hashes = fmt.Appendf(hashes, "%x\n", sha256.Sum256([]byte{byte(i)}))
	}
	for name, text := range map[string]string{
		"prose": string(manual), "hashes": string(hashes), "JSON": testkit.KEV("CVE-2021-44228", "CVE-2014-0160"),
		"ids":     "CVE-2021-44228 GHSA-jfh8-c2jp-5v3q pkg:maven/org.apache.logging.log4j/log4j-core@2.14.1 203.0.113.77 T1059.001 CVSS:3.1/AV:N/AC:L/PR:N",
		"Russian": "Злоумышленники рассылали письма с вредоносными вложениями.", "Chinese": "攻击者通过钓鱼邮件投递恶意软件。",
	} {
		body, _ := json.Marshal(map[string]string{"content": text})
		address := strings.TrimSuffix(os.Getenv("ASSAY_TEST_MODEL_URL"), "/v1") + "/tokenize"
		body, err := egress.New(egress.Options{}).ReadAll(t.Context(), egress.Request{URL: address, Origin: egress.Configured, Body: body, MaxBytes: 1 << 20})
		testkit.Must(t, err)
		var counted struct{ Tokens []int }
		testkit.Must(t, json.Unmarshal(body, &counted))
		ratio := float64(model.EstimateText(text)) / float64(len(counted.Tokens))
		if t.Logf("%s: %.2f of %d", name, ratio, len(counted.Tokens)); ratio < 1 || ratio > 1.8 {
			t.Errorf("the estimate for %s is %.2f times the count", name, ratio)
		}
	}
}
