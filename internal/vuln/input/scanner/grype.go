package scanner

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func grype() bom.Format {
	return bom.Format{
		Name:  "Grype JSON",
		Files: []string{"*.json"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("matches") && (t.HasKey("descriptor") || t.Mentions(`"vulnerability"`))
		},
		Read: readGrype,
	}
}

type grypeVulnerability struct {
	ID          string `json:"id"`
	Severity    string `json:"severity"`
	Description string `json:"description"`
	CVSS        []struct {
		Vector string `json:"vector"`
	} `json:"cvss"`
	Fix struct {
		Versions []string `json:"versions"`
	} `json:"fix"`
}

type grypeMatch struct {
	Vulnerability grypeVulnerability   `json:"vulnerability"`
	Related       []grypeVulnerability `json:"relatedVulnerabilities"`
	Artifact      struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Type    string `json:"type"`
		PURL    string `json:"purl"`
	} `json:"artifact"`
}

func readGrype(t *bom.Text, doc *bom.Document) error {
	var report struct {
		Matches []bom.Located[grypeMatch] `json:"matches"`
		Ignored []bom.Located[grypeMatch] `json:"ignoredMatches"`
		Source  struct {
			Target jsontext.Value `json:"target"`
		} `json:"source"`
		Distro struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"distro"`
	}
	if err := t.DecodeJSON(&report); err != nil {
		return err
	}
	doc.Scanned, doc.Subject = true, grypeTarget(report.Source.Target)
	for i, located := range append(report.Matches, report.Ignored...) {
		m, line := located.Value, t.LineAt(located.Offset)
		if m.Vulnerability.ID == "" {
			return fmt.Errorf("line %d: the match names no vulnerability", line)
		}
		c := identify(m.Artifact.PURL, m.Artifact.Type, ecosystem.Listing{Name: m.Artifact.Name, Version: m.Artifact.Version, OS: ecosystem.OS(report.Distro)})
		c.Line, c.Reported = line, []bom.Reported{m.reported(c.Ecosystem.IsDistro() || m.Artifact.Type == "rpm")}
		c.Reported[0].Ignored = i >= len(report.Matches)
		doc.Add(c)
	}
	return nil
}

// grypeTarget reads what was scanned: an image, or the path of anything else.
func grypeTarget(target jsontext.Value) ecosystem.Package {
	var scanned struct {
		Name    string   `json:"userInput"`
		Digests []string `json:"repoDigests"`
	}
	if json.Unmarshal(target, &scanned.Name) != nil && json.Unmarshal(target, &scanned) != nil {
		return ecosystem.Package{}
	}
	return image(scanned.Name, scanned.Digests)
}

func (m *grypeMatch) reported(distro bool) bom.Reported {
	v := m.Vulnerability
	r := bom.Reported{ID: v.ID, Summary: v.Description, Fixes: v.Fix.Versions, Ratings: v.ratings()}
	for _, related := range m.Related {
		r.Aliases, r.Summary = append(r.Aliases, related.ID), cmp.Or(r.Summary, related.Description)
		if len(m.Related) == 1 {
			r.Ratings = append(r.Ratings, related.ratings()...)
		}
	}
	if distro && !vuln.IsCVE(r.ID) {
		r.Aliases, r.Bundled = nil, vuln.CVEs(r.Aliases)
	}
	return r
}

func (v *grypeVulnerability) ratings() []vuln.Rating {
	vectors := make([]string, len(v.CVSS))
	for i, cvss := range v.CVSS {
		vectors[i] = cvss.Vector
	}
	return ratings("Grype", v.Severity, vectors...)
}
