package testkit

import (
	"fmt"
	"strings"
	"time"
)

// Each function here writes one feed's format. Extra members are JSON text,
// and replace earlier members of the same name.

func members(extra []string) string { return strings.Join(append([]string{""}, extra...), ", ") }

// Advisory is an OSV record about one package. Events are "introduced=1.0 fixed=1.2".
func Advisory(id, ecosystem, name, events string, extra ...string) string {
	return fmt.Sprintf(`{"id": %q, "modified": "2026-01-01T00:00:00Z", "affected": [%s]%s}`, id, Affected(ecosystem, name, events), members(extra))
}

// Affected is one entry of an OSV record's list of packages.
func Affected(ecosystem, name, events string) string {
	var list []string
	for event := range strings.FieldsSeq(events) {
		kind, version, _ := strings.Cut(event, "=")
		list = append(list, fmt.Sprintf(`{%q: %q}`, kind, version))
	}
	return fmt.Sprintf(`{"package": {"ecosystem": %q, "name": %q}, "ranges": [{"type": "ECOSYSTEM", "events": [%s]}]}`,
		ecosystem, name, strings.Join(list, ", "))
}

// Archive is an ecosystem's folder, with a file for each record.
func Archive(ecosystem string, records ...string) Files {
	files := Files{}
	for i, record := range records {
		files[fmt.Sprintf("osv/%s/%d.json", ecosystem, i)] = record
	}
	return files
}

// CVE is an item of an NVD file.
func CVE(id string, extra ...string) string {
	return fmt.Sprintf(`{"cve": {"id": %q, "lastModified": "2026-01-01T00:00:00.000"%s}}`, id, members(extra))
}

// Vulnerable is the member of a [CVE] that makes a CPE, such as "acme:server:1.0", vulnerable.
func Vulnerable(cpe string, bounds ...string) string {
	return fmt.Sprintf(`"configurations": [{"nodes": [{"cpeMatch": [{"vulnerable": true, "criteria": "cpe:2.3:a:%s"%s}]}]}]`, cpe, members(bounds))
}

// NVDFile holds items.
func NVDFile(items ...string) string {
	return `{"vulnerabilities": [` + strings.Join(items, ", ") + `]}`
}

// NVD is a whole NVD, with every year's file.
func NVD(items ...string) Files {
	files := Files{"nvd/nvdcve-2.0-modified.json": NVDFile(items...)}
	for year := 2002; year <= time.Now().Year(); year++ {
		files[fmt.Sprintf("nvd/nvdcve-2.0-%d.json", year)] = NVDFile()
	}
	return files
}

// KEV is a catalog of some CVEs.
func KEV(ids ...string) string {
	entries := make([]string, len(ids))
	for i, id := range ids {
		entries[i] = fmt.Sprintf(`{"cveID": %q, "dateAdded": "2026-01-02", "dueDate": "2026-01-23"}`, id)
	}
	return fmt.Sprintf(`{"count": %d, "vulnerabilities": [%s]}`, len(ids), strings.Join(entries, ", "))
}

// The CVEs that [Signals] knows.
const (
	InKEV       = "CVE-2099-0001"
	WithExploit = "CVE-2099-0010"
)

// Signals is the feeds that every decision needs.
func Signals() Files {
	return Files{
		"kev/known_exploited_vulnerabilities.json": KEV(InKEV),
		"epss/epss_scores-current.csv":             "cve,epss,percentile\n" + InKEV + ",0.9,0.99\n",
		"exploitdb/files_exploits.csv":             "id,description,codes,verified,date_updated\n1,An exploit," + WithExploit + ",1,\n",
	}
}

// SBOM is a CycloneDX document with a component for each purl.
func SBOM(purls ...string) string {
	components := make([]string, len(purls))
	for i, purl := range purls {
		components[i] = fmt.Sprintf(`{"purl": %q}`, purl)
	}
	return `{"bomFormat": "CycloneDX", "components": [` + strings.Join(components, ",\n") + `]}`
}

// Scan is an Nmap scan of one port, 192.0.2.5:22.
func Scan(product, version string, cpes ...string) string {
	return fmt.Sprintf(`<!DOCTYPE nmaprun><nmaprun><host><address addr="192.0.2.5" addrtype="ipv4"/><ports><port protocol="tcp" portid="22">`+
		`<state state="open"/><service product=%q version=%q><cpe>%s</cpe></service></port></ports></host></nmaprun>`,
		product, version, strings.Join(cpes, "</cpe><cpe>"))
}
