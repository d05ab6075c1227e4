package server_test

import (
	"os"
	"strings"
	"testing"

	"assay.example/assay/internal/access"
	"assay.example/assay/internal/testkit"
)

func TestAServerRefreshesItsFeedsAndSignsItsLog(t *testing.T) {
	publishers := testkit.NewPublishers(t)
	publishers.Serve(testkit.Files{
		"www.cisa.gov/sites/default/files/feeds/known_exploited_vulnerabilities.json": testkit.Signals()["kev/known_exploited_vulnerabilities.json"],
	})
	s := testkit.Serve(t, testkit.NewApp(t, publishers.Setting(), "news=false", "embedding_model=off"))
	testkit.Eventually(t, func() bool {
		_, feeds := s.Do(access.Reader, "GET /v1/feeds", "")
		_, unsigned := os.Stat(s.App.Config.CheckpointsFile())
		kev, _, _ := strings.Cut(feeds, `"feed":"epss"`)
		return strings.Contains(kev, `"state":"current"`) && unsigned == nil
	})
}
