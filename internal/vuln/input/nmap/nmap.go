// Package nmap reads the services that Nmap's XML output lists.
package nmap

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/product"
)

// Format reads a scan as one component for each product seen on an open port.
func Format() bom.Format {
	return bom.Format{
		Name:   "Nmap XML",
		Files:  []string{"*.xml"},
		Detect: func(t *bom.Text) bool { return t.XMLRoot() == "nmaprun" },
		Read:   read,
	}
}

type host struct {
	Addresses []struct {
		Address string `xml:"addr,attr"`
		Type    string `xml:"addrtype,attr"`
	} `xml:"address"`
	TimedOut bool   `xml:"timedout,attr"`
	Ports    []port `xml:"ports>port"`
	// Guesses at the operating system come best first.
	Guesses []struct {
		CPEs []string `xml:"osclass>cpe"`
	} `xml:"os>osmatch"`
}

type port struct {
	Line     int    `xml:"line,attr"`
	Number   string `xml:"portid,attr"`
	Protocol string `xml:"protocol,attr"`
	State    struct {
		State string `xml:"state,attr"`
	} `xml:"state"`
	Service struct {
		Name    string   `xml:"name,attr"`
		Product string   `xml:"product,attr"`
		Version string   `xml:"version,attr"`
		Extra   string   `xml:"extrainfo,attr"`
		CPEs    []string `xml:"cpe"`
	} `xml:"service"`
}

func read(t *bom.Text, doc *bom.Document) error {
	var scan struct {
		Hosts []host `xml:"host"`
		End   struct {
			Exit string `xml:"exit,attr"`
		} `xml:"runstats>finished"`
	}
	if err := t.DecodeXML(&scan, "port"); err != nil {
		return err
	}
	for _, h := range scan.Hosts {
		platform := h.platform()
		for _, p := range h.Ports {
			if p.State.State == "open" {
				doc.Components = append(doc.Components, p.components(h.address(), platform)...)
			}
		}
		if h.TimedOut {
			doc.Skip(h.address(), "Nmap gave up on this host")
		}
	}
	if scan.End.Exit == "error" {
		doc.Skip("the rest of the scan", "Nmap ended with an error")
	}
	return nil
}

func (h *host) address() string {
	for _, a := range h.Addresses {
		if a.Type != "mac" {
			return a.Address
		}
	}
	return "unknown"
}

func (h *host) platform() []string {
	var cpes []string
	if len(h.Guesses) > 0 {
		cpes = h.Guesses[0].CPEs
	}
	for _, p := range h.Ports {
		cpes = append(cpes, p.Service.CPEs...)
	}
	slices.Sort(cpes)
	return slices.Compact(cpes)
}

func (p *port) components(address string, platform []string) []bom.Component {
	s := p.Service
	main := bom.Component{Line: p.Line, Service: &bom.Service{
		Address:  net.JoinHostPort(address, p.Number) + "/" + p.Protocol,
		Banner:   strings.Join(strings.Fields(s.Product+" "+s.Version+" "+s.Extra), " "),
		Platform: platform,
	}}
	main.Name = cmp.Or(s.Product, s.Name, "unknown service")
	if words := strings.Fields(s.Version); len(words) > 0 {
		main.Version = strings.TrimRight(words[0], ";,")
	}
	if versionRange().MatchString(s.Version) {
		main.Version, main.Skip = s.Version, "no exact version"
		return []bom.Component{main}
	}
	// MariaDB poses as MySQL 5.5.5 for the sake of old clients.
	if version, _, isMariaDB := strings.Cut(strings.TrimPrefix(s.Version, "5.5.5-"), "-MariaDB"); isMariaDB {
		main.Name, main.Version, main.CPEs = "MariaDB", version, []string{"cpe:/a:mariadb:mariadb"}
		return []bom.Component{main}
	}
	var all []bom.Component
	for _, text := range s.CPEs {
		cpe, ok := product.ParseCPE(text)
		if !ok || cpe.Part != "a" {
			continue
		}
		c := main
		// Further CPEs name what the banner also shows, such as PHP behind Apache.
		if c.CPEs = []string{text}; len(all) > 0 {
			c.Name, c.Version = cpe.Product, ""
		}
		c.Version = cmp.Or(cpe.FullVersion(), c.Version)
		all = append(all, c)
	}
	if main.Spoken = true; s.Product == "" {
		main.Skip = "the scan identified no product; scan with -sV"
	}
	if all == nil {
		all = []bom.Component{main}
	}
	for _, m := range module().FindAllStringSubmatch(s.Extra, -1) {
		if main.Name, main.Version = m[1], m[2]; !slices.ContainsFunc(all, func(c bom.Component) bool { return strings.EqualFold(c.Name, m[1]) }) {
			all = append(all, main)
		}
	}
	return all
}

var (
	// "9.6.0 or later", "9.3.10 - 9.3.20", "3.X"
	versionRange = lazy.Regexp(` or | - \d|\d\.[Xx]\b`)
	// "OpenSSL/1.0.1e" in a web server's banner
	module = lazy.Regexp(`\b([A-Za-z][\w-]*)/v?(\d+\.\d[\w.]*)`)
)
