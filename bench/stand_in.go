package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
)

// recordedReplies has the sample that answers for each outside service.
var recordedReplies = map[string]string{
	"www.virustotal.com": "virustotal/ip-malicious.json", "api.abuseipdb.com": "abuseipdb/check-verbose.json",
	"api.recordedfuture.com": "recordedfuture/ip.json", "api.greynoise.io": "greynoise/community-riot.json",
	"otx.alienvault.com": "otx/ip-general.json", "internetdb.shodan.io": "shodan-internetdb/ip-with-vulns.json",
	"api.tavily.com": "tavily/search.json",
}

// startStandIn serves on loopback as the gateway to every service, as a webhook at /hook, and as a publisher of /list.txt.
func (b *bench) startStandIn(list []string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch first, _, _ := strings.Cut(r.URL.Path[1:], "/"); {
		case recordedReplies[first] != "":
			http.ServeFile(w, r, filepath.Join(b.data, "samples", "api", recordedReplies[first]))
		case first == "list.txt":
			_, _ = io.WriteString(w, strings.Join(list, "\n"))
		case first != "hook":
			http.NotFound(w, r)
		}
	}))
}

// settingsForStandIn turn every provider on, and send all that would leave the machine to a stand-in.
func settingsForStandIn(url string) []string {
	settings := []string{
		"ASSAY_OFFLINE=0", "ASSAY_REFRESH_EVERY=off", "ASSAY_PRIVATE_HOSTS=127.0.0.1", "ASSAY_FEED_GATEWAY=" + url,
		"ASSAY_INTERNETDB=true", "ASSAY_INTERNETDB_QUOTA=off",
		"ASSAY_WEBHOOK_URL=" + url + "/hook", "ASSAY_WEBHOOK_SECRET=whsec_" + strings.Repeat("A", 32),
	}
	for _, service := range []string{"VIRUSTOTAL", "ABUSEIPDB", "RECORDEDFUTURE", "GREYNOISE", "OTX", "TAVILY"} {
		settings = append(settings, "ASSAY_"+service+"_KEY=benchmark-key", "ASSAY_"+service+"_QUOTA=off")
	}
	return settings
}
