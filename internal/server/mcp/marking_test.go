package mcp_test

import (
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
