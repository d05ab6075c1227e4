package cve

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay.example/assay/internal/feed"
	"assay.example/assay/internal/vuln"
)

// listRecord is a record in the CVE Record Format, version 5.
type listRecord struct {
	Metadata struct {
		ID        string `json:"cveId"`
		State     string `json:"state"`
		Published string `json:"datePublished"`
		Updated   string `json:"dateUpdated"`
	} `json:"cveMetadata"`
	Containers struct {
		CNA container   `json:"cna"`
		ADP []container `json:"adp"`
	} `json:"containers"`
}

type container struct {
	Provider struct {
		Org  string `json:"orgId"`
		Name string `json:"shortName"`
	} `json:"providerMetadata"`
	Title           string      `json:"title"`
	Descriptions    []localised `json:"descriptions"`
	RejectedReasons []localised `json:"rejectedReasons"`
	Affected        []stated    `json:"affected"`
	References      []Reference `json:"references"`
	ProblemTypes    []struct {
		Descriptions []struct {
			CWE string `json:"cweId"`
		} `json:"descriptions"`
	} `json:"problemTypes"`
	Metrics []struct {
		V40   *cvss `json:"cvssV4_0"`
		V31   *cvss `json:"cvssV3_1"`
		V30   *cvss `json:"cvssV3_0"`
		V2    *cvss `json:"cvssV2_0"`
		Other struct {
			Type    string         `json:"type"`
			Content jsontext.Value `json:"content"`
		} `json:"other"`
	} `json:"metrics"`
}

func readListRecord(record []byte) (*Detail, error) {
	var l listRecord
	if err := feed.Decode(record, &l); err != nil {
		return nil, err
	}
	cna := l.Containers.CNA
	d := &Detail{Record: Record{
		ID: vuln.CanonicalID(l.Metadata.ID), Title: cna.Title, Description: cmp.Or(english(cna.Descriptions), english(cna.RejectedReasons)),
		Status: "Published", Published: day(l.Metadata.Published), Modified: feed.ParseTime(cmp.Or(l.Metadata.Updated, l.Metadata.Published)),
	}}
	if !vuln.IsCVE(d.ID) {
		return nil, errNoID
	}
	if strings.EqualFold(l.Metadata.State, "rejected") {
		d.Rejected, d.Status = true, "Rejected"
	}
	p := products{cve: d.ID}
	cna.addTo(d, &p, "CNA")
	for _, adp := range l.Containers.ADP {
		author := adp.Provider.Name
		if adp.Provider.Org == cisaOrg || author == "CISA-ADP" {
			author = "CISA"
		}
		adp.addTo(d, &p, author)
	}
	d.Products = p.list
	return d, nil
}

func (c *container) addTo(d *Detail, p *products, author string) {
	for _, m := range c.Metrics {
		d.addScore(m.V40, "4.0", author)
		d.addScore(m.V31, "3.1", author)
		d.addScore(m.V30, "3.0", author)
		d.addScore(m.V2, "2.0", author)
		var points ssvc
		if author == "CISA" && m.Other.Type == "ssvc" && feed.Decode(m.Other.Content, &points) == nil {
			d.addPoints(vuln.ReadDecisionPoints(points.Options, points.Timestamp))
		}
	}
	for _, problem := range c.ProblemTypes {
		for _, description := range problem.Descriptions {
			d.addWeaknesses(description.CWE)
		}
	}
	d.addReferences(c.References)
	p.addStated(c.Affected)
}
