package scanner

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

func trivy() bom.Format {
	return bom.Format{
		Name:  "Trivy JSON",
		Files: []string{"*.json"},
		Detect: func(t *bom.Text) bool {
			return t.HasKey("ClusterName") || t.HasKey("SchemaVersion") && (t.HasKey("ArtifactName") || t.HasKey("ArtifactType") || t.HasKey("Results"))
		},
		Read: readTrivy,
	}
}

type trivyResult struct {
	Target          string
	Type, Class     string
	Vulnerabilities []bom.Located[trivyVulnerability]
	Packages        []struct {
		ID  string
		Dev bool
	}
}

type trivyVulnerability struct {
	VulnerabilityID, PkgID, PkgName, InstalledVersion, FixedVersion string
	Title, Description, Severity                                    string
	VendorIDs                                                       []string
	PkgIdentifier                                                   struct{ PURL string }
	CVSS                                                            map[string]struct{ V2Vector, V3Vector, V40Vector string }
}

// trivyResource is a workload in the report on a cluster.
type trivyResource struct {
	Namespace, Kind, Name string
	Results               []trivyResult
	Error                 string
}

func readTrivy(t *bom.Text, doc *bom.Document) error {
	var report struct {
		ArtifactName, ClusterName string
		Metadata                  struct {
			OS struct {
				Family, Name string
				EOSL         bool
			}
			RepoDigests []string
		}
		Results []trivyResult
		// The list of workloads has had three names.
		Vulnerabilities, Resources, Findings []trivyResource
	}
	if err := t.DecodeJSON(&report); err != nil {
		return err
	}
	doc.Subject = image(cmp.Or(report.ArtifactName, report.ClusterName), report.Metadata.RepoDigests)
	os := ecosystem.OS{Name: report.Metadata.OS.Family, Version: report.Metadata.OS.Name}
	if err := addTrivyResults(t, doc, bom.Root, report.Results, os); err != nil {
		return err
	}
	for _, r := range slices.Concat(report.Vulnerabilities, report.Resources, report.Findings) {
		workload := bom.Component{Grouping: r.Error == ""}
		if workload.Name = strings.TrimPrefix(r.Namespace+"/"+r.Kind+"/"+r.Name, "/"); r.Error != "" {
			workload.Skip = "Trivy could not scan it: " + r.Error
		}
		if err := addTrivyResults(t, doc, doc.Add(workload), r.Results, os); err != nil {
			return err
		}
	}
	if report.Metadata.OS.EOSL {
		doc.Skip(os.Name+" "+os.Version, "the release is no longer supported, so its advisories are incomplete")
	}
	if !doc.Scanned {
		doc.Skip(cmp.Or(doc.Subject.Name, doc.Name), "Trivy scanned no packages in it")
	}
	return nil
}

func addTrivyResults(t *bom.Text, doc *bom.Document, parent int, results []trivyResult, os ecosystem.OS) error {
	for _, result := range results {
		doc.Scanned = doc.Scanned || result.Class == "" || strings.HasSuffix(result.Class, "-pkgs")
		// A cluster's report names the release only in the target: "redis (debian 10.4)".
		if _, release, ok := strings.Cut(result.Target, "("+result.Type+" "); ok {
			os = ecosystem.OS{Name: result.Type, Version: strings.TrimSuffix(release, ")")}
		}
		dev := map[string]bool{}
		for _, p := range result.Packages {
			dev[p.ID] = p.Dev && p.ID != ""
		}
		for _, located := range result.Vulnerabilities {
			v, line := located.Value, t.LineAt(located.Offset)
			if v.VulnerabilityID == "" {
				return fmt.Errorf("line %d: the finding has no VulnerabilityID", line)
			}
			c := identify(v.PkgIdentifier.PURL, result.Type, ecosystem.Listing{Name: v.PkgName, Version: v.InstalledVersion, OS: os})
			c.Line, c.Dev, c.Reported = line, dev[v.PkgID], []bom.Reported{v.reported()}
			doc.Link(parent, doc.Add(c), false)
		}
	}
	return nil
}

func (v *trivyVulnerability) reported() bom.Reported {
	var vectors []string
	for _, source := range slices.Sorted(maps.Keys(v.CVSS)) {
		vectors = append(vectors, v.CVSS[source].V40Vector, v.CVSS[source].V3Vector, v.CVSS[source].V2Vector)
	}
	return bom.Reported{
		ID: v.VulnerabilityID, Aliases: v.VendorIDs, Summary: cmp.Or(v.Title, v.Description), Ratings: ratings("Trivy", v.Severity, vectors...),
		Fixes: strings.FieldsFunc(v.FixedVersion, func(r rune) bool { return strings.ContainsRune(", |>=", r) }),
	}
}
