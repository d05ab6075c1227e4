package cve

import (
	"errors"
	"slices"
	"strings"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln"
	"assay.example/assay/internal/vuln/product"
)

// nvdRecord is an item of NVD's API 2.0, which its feed files repeat.
type nvdRecord struct {
	ID           string      `json:"id"`
	Published    string      `json:"published"`
	LastModified string      `json:"lastModified"`
	Status       string      `json:"vulnStatus"`
	KEVName      string      `json:"cisaVulnerabilityName"`
	Descriptions []localised `json:"descriptions"`
	References   []Reference `json:"references"`
	Metrics      struct {
		V40  []nvdMetric `json:"cvssMetricV40"`
		V31  []nvdMetric `json:"cvssMetricV31"`
		V30  []nvdMetric `json:"cvssMetricV30"`
		V2   []nvdMetric `json:"cvssMetricV2"`
		SSVC []nvdMetric `json:"ssvcV203"`
	} `json:"metrics"`
	Weaknesses []struct {
		Description []localised `json:"description"`
	} `json:"weaknesses"`
	Configurations []configuration `json:"configurations"`
	Affected       []struct {
		Data []stated `json:"affectedData"`
	} `json:"affected"`
}

type nvdMetric struct {
	Source string `json:"source"`
	CVSS   *cvss  `json:"cvssData"`
	SSVC   ssvc   `json:"ssvcData"`
}

// cisaOrg is the id under which CISA adds to CVE records.
const cisaOrg = "134c704f-9b21-4f2e-91b3-4a467353bcc0"

func (m nvdMetric) author() string {
	switch m.Source {
	case "nvd@nist.gov":
		return "NVD"
	case cisaOrg:
		return "CISA"
	}
	return "CNA"
}

var errNoID = errors.New("it has no valid CVE id")

// readNVD reads one item. With an error it still returns the id, if it has one.
func readNVD(item []byte) (*Detail, error) {
	var wrapper struct {
		CVE nvdRecord `json:"cve"`
	}
	err := feed.Decode(item, &wrapper)
	n := &wrapper.CVE
	d := &Detail{Record: Record{
		ID: vuln.CanonicalID(n.ID), Title: n.KEVName, Description: english(n.Descriptions), Status: n.Status,
		Rejected: strings.EqualFold(n.Status, "rejected"), Published: day(n.Published), Modified: feed.ParseTime(n.LastModified),
	}}
	if err != nil {
		return d, err
	}
	if !vuln.IsCVE(d.ID) {
		return d, errNoID
	}
	versions := []string{"4.0", "3.1", "3.0", "2.0"}
	for i, metrics := range [][]nvdMetric{n.Metrics.V40, n.Metrics.V31, n.Metrics.V30, n.Metrics.V2} {
		for _, m := range metrics {
			d.addScore(m.CVSS, versions[i], m.author())
		}
	}
	for _, m := range n.Metrics.SSVC {
		d.addPoints(vuln.ReadDecisionPoints(m.SSVC.Options, m.SSVC.Timestamp))
	}
	for _, w := range n.Weaknesses {
		for _, text := range w.Description {
			d.addWeaknesses(text.Value)
		}
	}
	d.addReferences(n.References)

	p := products{cve: d.ID}
	for _, c := range n.Configurations {
		c.addRules(&p)
	}
	for _, a := range n.Affected {
		p.addStated(a.Data)
	}
	d.Products = p.list
	return d, nil
}

type configuration struct {
	Operator string `json:"operator"`
	Negate   bool   `json:"negate"`
	Nodes    []node `json:"nodes"`
}

type node struct {
	Operator string     `json:"operator"`
	Negate   bool       `json:"negate"`
	Matches  []cpeMatch `json:"cpeMatch"`
}

type cpeMatch struct {
	Vulnerable bool   `json:"vulnerable"`
	Criteria   string `json:"criteria"`
	From       string `json:"versionStartIncluding"`
	After      string `json:"versionStartExcluding"`
	Through    string `json:"versionEndIncluding"`
	Before     string `json:"versionEndExcluding"`
}

// addRules flattens a configuration. Only what is marked vulnerable gets a
// rule; what it is ANDed with becomes that rule's platform.
func (c configuration) addRules(p *products) {
	for i, n := range c.Nodes {
		if c.Negate || n.Negate {
			continue
		}
		platforms := c.platformsOf(i)
		for _, m := range n.Matches {
			if cpe, ok := product.ParseCPE(m.Criteria); ok && m.Vulnerable {
				a, _ := p.about(cpe.Name)
				a.Rules = append(a.Rules, product.Rule{
					Version: cpe.Version, Update: cpe.Update, Edition: cpe.Edition,
					From: m.From, After: m.After, Through: m.Through, Before: m.Before, Platforms: platforms,
				})
			}
		}
	}
}

// A firmware can list hundreds of devices. Past this many, a host that runs a
// later one is an unconfirmed match instead of a confirmed one.
const maxPlatforms = 12

func (c configuration) platformsOf(i int) []string {
	var platforms []string
	for j, n := range c.Nodes {
		sameNode := j == i && n.Operator == "AND"
		if n.Negate || !sameNode && (j == i || c.Operator != "AND") {
			continue
		}
		for _, m := range n.Matches {
			if len(platforms) == maxPlatforms {
				return platforms
			}
			if cpe, ok := product.ParseCPE(m.Criteria); ok && (!sameNode || !m.Vulnerable) && !slices.Contains(platforms, cpe.Name.String()) {
				platforms = append(platforms, cpe.Name.String())
			}
		}
	}
	return platforms
}
