package export_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"assay.example/assay/internal/db"
	"assay.example/assay/internal/intel/graph"
	"assay.example/assay/internal/intel/threat"
	"assay.example/assay/internal/intel/threat/export"
	"assay.example/assay/internal/intel/tlp"
	"assay.example/assay/internal/testkit"
)

const hostile = "=1+1 \"]; x --> y <b>&\\\n`"

func small() *threat.Graph {
	var b threat.Builder
	for _, e := range []graph.Entity{
		{Key: "G1", Kind: graph.Actor, Name: hostile},
		{Key: "G2", Kind: graph.Actor, Name: "Slate Heron"},
		{Key: "ward", Kind: graph.Asset, Name: "ward"},
		{Key: "T1001", Kind: graph.Technique},
		{Key: "T1002", Kind: graph.Technique},
		{Key: "T1003", Kind: graph.Technique},
		{Key: "s", Kind: graph.Sector},
		{Key: "C1", Kind: graph.Campaign, Name: "Secret", Standing: graph.Standing{TLP: tlp.Red}},
	} {
		b.Add(e)
	}
	for _, ends := range [][3]string{{"G1", "uses", "T1001"}, {"G2", "uses", "T1001"}, {"G2", "uses", "T1002"}, {"G1", threat.Runs, "C1"}, {"C1", "uses", "T1003"}} {
		b.Join(ends[0], ends[1], ends[2], threat.Basis{Source: "attack", Confidence: 90, Note: threat.Note{Text: hostile}}, 1)
	}
	b.Join("ward", threat.InSector, "s", threat.Basis{Source: threat.Inventory}, 1)
	return b.Finish()
}

func TestWhatIsRestrictedStaysIn(t *testing.T) {
	g := small()
	part := export.Select(g, export.Selection{MaxTLP: tlp.Amber})
	var graphML, nodes, relationships bytes.Buffer
	testkit.Must(t, part.GraphML(&graphML))
	testkit.Must(t, part.Neo4jNodes(&nodes))
	testkit.Must(t, part.Neo4jRelationships(&relationships))
	layer, _ := export.Navigator(g, []threat.Node{0, 1}, "enterprise-attack", tlp.Amber)
	for _, text := range []string{graphML.String(), nodes.String(), relationships.String(), db.JSON(layer)} {
		if strings.Contains(text, "Secret") || strings.Contains(text, "T1003") || strings.Contains(text, "ward") {
			t.Error(text)
		}
	}
	if got := fmt.Sprint(part.Tally); got != "{4 3 map[above-tlp:2 inventory:1]}" {
		t.Error(got)
	}
	if all := export.Select(g, export.Selection{MaxTLP: tlp.Red, Assets: true}); all.Edges != 6 {
		t.Error(all.Tally)
	}
	if shared, own := layer.Techniques[0], layer.Techniques[1]; shared.Score != 2 || shared.Colour != layer.Legend[2].Colour || own.Colour != layer.Legend[1].Colour {
		t.Errorf("%+v", layer)
	}
	rows, err := csv.NewReader(bytes.NewReader(nodes.Bytes())).ReadAll()
	if err != nil || strings.Count(nodes.String(), "\n") != 5 || !strings.HasPrefix(rows[1][4], "'=1+1") {
		t.Errorf("%q, %v", rows, err)
	}
	t.Run("igraph reads the GraphML", func(t *testing.T) {
		const script = `import igraph, json; g = igraph.Graph.Read_GraphML("g.xml"); print(json.dumps([g.vs[0]["name"], g.ecount(), g.es[0]["confidence"]], separators=",:"))`
		python := testkit.Python(t, "-c", script)
		python.Dir = testkit.Files{"g.xml": graphML.String()}.Write(t)
		if got, err := python.CombinedOutput(); err != nil || strings.TrimSpace(string(got)) != "["+db.JSON(hostile)+",3,90.0]" {
			t.Errorf("%s, %v", got, err)
		}
	})
}

func TestNamesStayTextInPictures(t *testing.T) {
	part := small().Around([]threat.Node{0}, 1, []graph.Kind{graph.Technique}, threat.Period{}, 5)
	for language, want := range map[string]string{
		"mermaid": `n0["#61;1#43;1 #34;#93;#59; x --#62; y #60;b#62;#38;#92; #96;<br>actor"]`,
		"dot":     `n0 [label="=1+1 \"]; x --> y <b>&amp;\\ ` + "`" + `\nactor"`,
	} {
		if got := export.Pictures[language](part); !strings.Contains(got, want) {
			t.Error(got)
		}
	}
}
