package sample

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Watchlist is the fictional company's, as kinds and names.
var Watchlist = [][2]string{{"actor", "Carbon Spider"}, {"product", "MOVEit"}, {"sector", "retail"}}

// Alerts is what the fictional company's mail filter has posted, as the input of the operation post_alerts.
const Alerts = `{"alerts": [{"id": "mail-4411", "title": "A payroll phishing mail reached 12 inboxes", "severity": "medium",
	"time": "2026-08-14T09:14:00Z", "indicators": ["tidewater-pay.example"], "tlp": "green"},
	{"id": "mail-4412", "title": "A relay sent 900 messages in a minute", "severity": "high",
	"time": "2026-08-14T21:40:00Z", "indicators": ["198.51.100.23"], "tlp": "green"}]}`

const (
	kevFile = "kev/known_exploited_vulnerabilities.json"
	// earlier is a day on which KEV had only some of the sample's entries.
	earlier = "2022-04-01"
)

// WriteHistory lays the sample out as two replays: before has every feed, with KEV as it once
// was, and after has the rest of KEV, and a fictional association's news with a repost of it, and the company's own note.
func WriteHistory(before, after string) error {
	var flaws []flaw
	before, after = filepath.Join(before, earlier), filepath.Join(after, Date)
	if err := errors.Join(load("vulnerabilities.yaml", &flaws), WriteFeeds(before), os.MkdirAll(after, 0o700)); err != nil {
		return err
	}
	if err := os.Rename(filepath.Join(before, "kev"), filepath.Join(after, "kev")); err != nil {
		return err
	}
	var known []object
	for _, v := range slices.DeleteFunc(flaws, func(v flaw) bool { return v.KEV == nil || v.KEV[0] > earlier }) {
		known = append(known, v.kevEntry())
	}
	const (
		title = "Payroll phishing targets retailers"
		story = "A run of mails that pose as a payroll service has targeted retailers since Monday. They lead to a copy of each company's sign-in page."
	)
	return errors.Join(
		folder{kevFile: object{"dateReleased": earlier, "vulnerabilities": known}}.write(before),
		folder{
			"reports/harbour-traders.xml":   news("harbour-traders", "13 Aug 2026", title, story),
			"reports/coastal-digest.xml":    news("coastal-digest", "14 Aug 2026", "Warning: "+title, story),
			"reports/tidewater-incident.md": incident,
		}.write(after))
}

func news(publisher, day, title, text string) string {
	return fmt.Sprintf(`<rss version="2.0"><channel><title>%s</title><item><title>%s</title><link>https://%[1]s.example/payroll</link>`+
		`<pubDate>%[3]s 08:00:00 +0000</pubDate><description>%s</description></item></channel></rss>`, publisher, title, day, text)
}
