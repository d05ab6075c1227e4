package lockfile

import (
	"strings"

	"assay.example/assay/internal/lazy"
	"assay.example/assay/internal/vuln/bom"
	"assay.example/assay/internal/vuln/ecosystem"
)

// Before Gradle 7 each configuration had its own file, with no "=" in its lines.
var gradleLine = lazy.Regexp(`^([\w.-]+:[\w.-]+):([^\s:=]+)(?:=([\w,.-]*))?$`)

func gradleFormat() bom.Format {
	return bom.Format{
		Name:  "gradle.lockfile",
		Files: []string{"*.lockfile"},
		Detect: func(t *bom.Text) bool {
			first := opening(t)
			return hasGradleBanner(t) || strings.Count(first, ":") == 2 && strings.Contains(first, "=") && gradleLine().MatchString(first)
		},
		Read: reader(ecosystem.Maven, readGradle),
	}
}

func hasGradleBanner(t *bom.Text) bool { return hasBanner(t, "Gradle generated file") }

func readGradle(t *bom.Text, b *builder) error {
	awaitsEnd := false
	for number, line := range t.Lines() {
		line = strings.TrimSpace(line)
		switch match := gradleLine().FindStringSubmatch(line); {
		case match != nil:
			awaitsEnd = awaitsEnd || match[3] != ""
			dev := onlyDevGroups(strings.Split(match[3], ","), isTestConfiguration)
			b.add(entry{name: match[1], version: match[2], line: number, dev: dev})
		case strings.HasPrefix(line, "empty="):
			awaitsEnd = false
		case line != "" && line[0] != '#':
			return errUnexpected(number, line, "group:artifact:version=configurations")
		}
	}
	if awaitsEnd && hasGradleBanner(t) {
		return errCutShort(t, `the last line, "empty=",`)
	}
	return nil
}

// isTestConfiguration accepts names such as testRuntimeClasspath and
// debugUnitTestCompileClasspath.
func isTestConfiguration(name string) bool {
	return strings.HasPrefix(name, "test") || strings.Contains(name, "Test")
}
