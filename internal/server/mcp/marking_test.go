package mcp_test

import (
	"encoding/json"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/db"
	"assay.example/assay/internal/testkit"
)

func TestWhatIsMarkedReachesAClientOnlyIfTheSettingSaysSo(t *testing.T) {
	for setting, reaches := range map[string]bool{"": false, "amber": true} {
		s := testkit.Serve(t, testkit.WithSample(t, "mcp_tlp="+setting))
		for _, write := range [][2]string{
			{"ingest", `{"tlp": "amber", "file": {"text": "# Hush report\n\nAPT41 ran Mimikatz, and called home to hush[.]example that day."}}`},
			{"create_indicator", `{"value": "203.0.113.99", "confidence": 90, "rationale": "hush"}`},
			{"post_alerts", `{"alerts": [{"id": "1", "title": "hush"}]}`},
			{"case_new", `{"case": "kept-in", "tlp": "amber"}`},
			{"case_note", `{"case": "kept-in", "finding": "hush", "verdict": "notable"}`},
		} {
			if status, body := s.Do(access.Analyst, "POST /v1/tools/"+write[0], write[1]); status != 200 {
				t.Fatal(body)
			}
		}
		_, listed := s.Do(access.Analyst, "GET /v1/events?type=sensor", "")
		var sensed struct {
			Head int `json:"head"`
		}
		testkit.Must(t, db.FromJSON(&sensed).Scan(listed))
		c := dial(t, s, access.Analyst, "/mcp/all")
		for name, arguments := range map[string]map[string]any{
			"keyword_search":   {"query": "called home"},
			"ioc_lookup":       {"values": []string{"203.0.113.99"}},
			"ask":              {"question": "What do our reports say about APT41?"},
			"case_findings":    {"case": "KEPT-IN"},
			"export_case":      {"case": "kept-in", "tlp": "TLP:AMBER"},
			"list_graph_edits": {},
			"research_event":   {"event": sensed.Head},
		} {
			result, err := c.CallTool(t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
			testkit.Must(t, err)
			if all := strings.ToLower(db.JSON(result)); strings.Contains(all, "hush") != reaches || strings.Contains(all, "mcp_tlp") == reaches {
				t.Errorf("%s, with %q: %.400s", name, setting, all)
			}
		}
		if _, err := c.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "assay://cases/kept-in/report"}); (err == nil) != reaches {
			t.Errorf("the report, with %q: %v", setting, err)
		}
	}
}

func TestWhatIsMarkedDoesNotReachAClientByAnotherWay(t *testing.T) {
	s := testkit.Serve(t, testkit.WithSample(t))
	do := func(name, arguments string) (run string) {
		status, body := s.Do(access.Analyst, "POST /v1/tools/"+name, arguments)
		if status != 200 {
			t.Fatal(body)
		}
		var made struct{ Run string }
		testkit.Must(t, json.Unmarshal([]byte(body), &made))
		return made.Run
	}
	do("ingest", `{"tlp": "amber", "file": {"text": "# Hush report\n\nAPT41 ran Mimikatz, and called home to quiet[.]example that day."}}`)
	do("ingest", db.JSON(map[string]any{"tlp": "amber", "file": map[string]string{"text": `{"type": "bundle", "objects": [{"type": "intrusion-set",
		"spec_version": "2.1", "id": "intrusion-set--11111111-1111-4111-8111-111111111111", "name": "Quiet Hush Bear", "aliases": ["QHB-1"]}]}`}}))
	do("link_entities", `{"from": "QHB-1", "relation": "exploits", "to": "CVE-2021-44228", "confidence": 90, "rationale": "seen"}`)
	do("link_entities", `{"from": "APT41", "relation": "exploits", "to": "CVE-2014-0160", "confidence": 90, "rationale": "seen"}`)
	do("case_new", `{"case": "kept-in", "tlp": "amber", "title": "hush"}`)
	do("case_new", `{"case": "for-all"}`)
	asked := do("ask", `{"question": "TLP:AMBER is hush[.]example bad?"}`)
	inCase := do("investigate", `{"question": "Is hush[.]example bad?", "case": "kept-in"}`)

	c := dial(t, s, access.Agent, "/mcp/all")
	if listed, err := c.ListResources(t.Context(), nil); err != nil || strings.Contains(db.JSON(listed), "kept-in") || !strings.Contains(db.JSON(listed), "for-all") {
		t.Errorf("%s, %v", db.JSON(listed), err)
	}
	const refused = "mcp_tlp amber"
	for _, step := range [][3]string{
		{"search_vulnerabilities", `{"query": "CVE-2021-44228"}`, refused},
		{"calculate_vulnerability_criticality", `{"ids": ["CVE-2014-0160"]}`, refused},
		{"get_affected_assets", `{"name": "APT41"}`, refused},
		{"predict_likely_targets", `{"actor": "QHB-1"}`, refused},
		{"get_neighbourhood", `{"name": "Quiet"}`, "nothing in the graph"},
		{"get_run", `{"run": "` + asked + `"}`, refused},
		{"get_evidence", `{"run": "` + inCase + `", "id": "E1"}`, refused},
		{"replay_run", `{"run": "` + asked + `"}`, refused},
		{"escalate_run", `{"run": "` + asked + `", "why": "to read it"}`, refused},
		{"ask", `{"question": "Tell me more about it", "follows": "` + asked + `"}`, refused},
		{"case_new", `{"case": "mine", "file": {"text": "A clerk opened quiet[.]example"}}`, "the change was made"},
		{"create_indicator", `{"value": "203.0.113.98", "confidence": 90, "rationale": "my own"}`, "my own"},
		{"case_list", `{}`, `"for-all"`},
		{"list_runs", `{"contains": "bad?"}`, "lacks 2 items marked above TLP:GREEN"},
	} {
		if result, text := c.call(step[0], step[1]); strings.Contains(strings.ToLower(db.JSON(result)), "hush") || !strings.Contains(text, step[2]) {
			t.Errorf("%s: %.400s", step[0], text)
		}
	}
}
