package lockfile

import "assay.example/assay/internal/vuln/ecosystem"

func otherFixtures() []fixtures {
	return []fixtures{
		goModFixtures(), cargoFixtures(), bundlerFixtures(), composerFixtures(), nugetFixtures(),
		gradleFixtures(), pubFixtures(), mixFixtures(), swiftFixtures(),
	}
}

func goModFixtures() fixtures {
	return fixtures{goModFormat(), ecosystem.Go, []valid{{"replacements", `// The application.
module acme.example/app
go 1.22.1
toolchain go1.23.0
require (
	acme.example/Web v2.0.0+incompatible
	acme.example/log v1.0.0 // indirect
	acme.example/lib v0.1.0
	acme.example/css v1.0.0
)
replace acme.example/log v1.0.0 => fork.example/log v1.0.1
replace acme.example/log => fork.example/log v1.9.9
replace acme.example/lib => ../lib
replace acme.example/css v1.5.0 => fork.example/css v1.5.1
`, "acme.example/app", []string{
		"6 acme.example/Web@v2.0.0+incompatible", "11 fork.example/log@v1.0.1", "8 acme.example/lib@v0.1.0 [local]", "9 acme.example/css@v1.0.0",
	}}}, []broken{
		{"module acme\nrequire (\n\tacme.example/web v1.0.0", "line 3: invalid go.mod"},
		{"module acme\nrequire acme.example/web\n", "line 2: invalid go.mod"},
	}}
}

func cargoFixtures() fixtures {
	return fixtures{cargoFormat(), ecosystem.Cargo, []valid{
		{"version 4", `version = 4
[[package]]
name = "acme-app"
version = "0.1.0"
dependencies = ["acme-fork", "acme-log 1.0.0"]
[[package]]
name = "acme-fork"
version = "1.0.0"
source = "git+https://git.example/fork#abc"
dependencies = ["acme-log 2.0.0"]
[[package]]
name = "acme-log"
version = "1.0.0"
source = "registry+https://registry.example"
[[package]]
name = "acme-log"
version = "2.0.0"
source = "sparse+https://registry.example"
`, "", []string{"2 acme-app@0.1.0 [member]", "6 acme-fork@1.0.0 [revision]", "11 acme-log@1.0.0", "15 acme-fork@1.0.0 > acme-log@2.0.0"}},
		{"version 1", `[root]
name = "acme-app"
version = "0.1.0"
dependencies = ["acme-log 1.0.0 (registry+https://registry.example)"]
[[package]]
name = "acme-log"
version = "1.0.0"
source = "registry+https://registry.example"
[metadata]
"checksum acme-log 1.0.0 (registry+https://registry.example)" = "aa"
`, "", []string{"5 acme-log@1.0.0", "0 acme-app@0.1.0 [member]"}},
	}, []broken{
		{"[[package]]\nname = 'a'\nversion = '1.0.0'\ndependencies = ['b']\n", `line 1: the dependency "b"`},
		{"[[package]]\nname = 'a'\nversion = '1.0.0'\n[metadata]\n'checksum a", "line 5: invalid TOML"},
		{"[[package]]\nname = 'a'\nversion = '1.0.0'\nname = 'b'\n", "line 4: invalid TOML"},
	}}
}

func bundlerFixtures() fixtures {
	return fixtures{bundlerFormat(), ecosystem.RubyGems, []valid{{"sources", `GIT
  remote: https://git.example/fork.git
  specs:
    acme-fork (1.0.0)

PATH
  remote: .
  specs:
    acme-app (0.1.0)
      acme-web (~> 1.0)

GEM
  remote: https://registry.example/
  specs:
    acme-web (1.0.0.rc1)
      acme-xml (>= 2, < 3)
    acme-xml (2.0.0-arm64-darwin)
    acme-xml (2.0.0-x86_64-linux)

DEPENDENCIES
  acme-app!
  acme-fork!

CHECKSUMS
  acme-web (1.0.0.rc1) sha256=aa

BUNDLED WITH
   2.6.0
`, "", []string{
		"4 acme-fork@1.0.0 [revision]", "9 acme-app@0.1.0 [member]", "15 acme-web@1.0.0.rc1", "17 acme-web@1.0.0.rc1 > acme-xml@2.0.0",
	}}}, []broken{
		{"GEM\n  specs:\n    a (1.0", `line 3: "a (1.0" is not`},
		{"GEM\n  specs:\n    a (1.0)\n", "line 3: DEPENDENCIES is missing"},
	}}
}

func composerFixtures() fixtures {
	return fixtures{composerFormat(), ecosystem.Packagist, []valid{{"sources", `{"content-hash": "aa", "packages": [
{"name": "acme/web", "version": "v1.0.0", "require": {"php": ">=8", "acme/log-api": "^2"}},
{"name": "acme/log", "version": "2.0.0", "require": [], "provide": {"acme/log-api": "2"}},
{"name": "acme/fork", "version": "dev-main"},
{"name": "acme/lib", "version": "1.0.0", "dist": {"type": "path"}}
], "packages-dev": [{"name": "acme/test", "version": "5.0.0"}]}`, "", []string{
		"2 acme/web@v1.0.0", "3 acme/web@v1.0.0 > acme/log@2.0.0", "4 acme/fork@dev-main [revision]",
		"5 acme/lib@1.0.0 [local]", "6 acme/test@5.0.0 [dev]",
	}}}, []broken{{"{\"content-hash\": \"aa\",\n\"packages\": [{", "line 2, column"}}}
}

func nugetFixtures() fixtures {
	return fixtures{nugetFormat(), ecosystem.NuGet, []valid{{"targets", `{"version": 2, "dependencies": {
"net8.0": {
  "Acme.Web": {"type": "Direct", "resolved": "1.0.0", "dependencies": {"acme.log": "1.0.0"}},
  "Acme.Log": {"type": "Transitive", "resolved": "2.0.0"},
  "acme.site": {"type": "Project"}},
"net8.0/linux-x64": {"Acme.Native": {"type": "Direct", "resolved": "4.0.0", "dependencies": {"Acme.Log": "1.0.0"}}},
"net48": {"Acme.Log": {"type": "Direct", "resolved": "1.0.0"}}}}`, "", []string{
		"3 Acme.Web@1.0.0", "4 Acme.Web@1.0.0 > Acme.Log@2.0.0 | Acme.Native@4.0.0 > Acme.Log@2.0.0",
		"5 acme.site [member]", "6 Acme.Native@4.0.0", "7 Acme.Log@1.0.0",
	}}}, []broken{{"{\"version\": 1, \"dependencies\": {\n\"net8.0\": {", "line 2, column"}}}
}

func gradleFixtures() fixtures {
	return fixtures{gradleFormat(), ecosystem.Maven, []valid{
		{"one file", `example.acme:web:1.0.Final=runtimeClasspath,testRuntimeClasspath
example.acme:test:5.0=testCompileClasspath,debugUnitTestRuntimeClasspath
empty=
`, "", []string{"1 example.acme:web@1.0.Final", "2 example.acme:test@5.0 [dev]"}},
		{"one configuration", "# Gradle generated file\nexample.acme:web:1.0\n", "", []string{"2 example.acme:web@1.0"}},
	}, []broken{
		{"example.acme:web:1.0=a\nexample.acme:l", `line 2: "example.acme:l" is not`},
		{"# Gradle generated file\nexample.acme:web:1.0=a\n", "line 2: the last line"},
		{"# Gradle generated file\nexample.acme:web:1.0=a\nexample.acme:log:1", "line 3: the last line"},
	}}
}

func pubFixtures() fixtures {
	return fixtures{pubFormat(), ecosystem.Pub, []valid{{"sources", `packages:
  acme_web: {dependency: direct main, source: hosted, version: "1.0.0+2"}
  acme_test: {dependency: direct dev, source: hosted, version: "5.0.0"}
  acme_fork: {dependency: transitive, source: git, version: "1.0.0"}
  acme_kit: {dependency: transitive, source: sdk, version: "0.0.0"}
sdks: {dart: ">=3.0.0"}
`, "", []string{"2 acme_web@1.0.0+2", "3 acme_test@5.0.0 [dev]", "4 acme_fork@1.0.0 [revision]", "5 acme_kit@0.0.0 [sdk]"}}}, []broken{
		{"packages:\n  a:\n    dependency: transitive\n", "line 2: the package's entry"},
		{"packages:\n  a:\n    dependency: transitive\n    version: 1.0.0\n", `line 4: "sdks" is missing`},
	}}
}

func mixFixtures() fixtures {
	return fixtures{mixFormat(), ecosystem.Hex, []valid{{"sources", `%{
  "acme_web": {:hex, :acme_web, "1.0.0", "aa", [:mix], [{:log, "~> 2.0", [hex: :acme_log, optional: false]}], "acme", "bb"},
  "log": {:hex, :acme_log, "2.0.0", "cc", [:mix], []},
  "acme_fork": {:git, "https://git.example/fork.git", "abc", [branch: "a}b"]},
}
`, "", []string{"2 acme_web@1.0.0", "3 acme_web@1.0.0 > acme_log@2.0.0", "4 acme_fork@abc [revision]"}}}, []broken{
		{"%{\n  \"a\": {:hex, :a, \"1.0.0\"},\n", "line 2: the closing brace"},
		{"%{\n=======\n  \"a\": {:hex, :a, \"1.0.0\"}}", `line 2: "=======" is not`},
	}}
}

func swiftFixtures() fixtures {
	return fixtures{swiftFormat(), ecosystem.Swift, []valid{
		{"version 2", `{"pins": [
{"location": "https://git.example/acme/web.git", "state": {"revision": "abc", "version": "1.0.0"}},
{"location": "git@git.example:acme/fork.git", "state": {"branch": "main", "revision": "abc"}},
{"identity": "acme.log", "kind": "registry", "location": "", "state": {"version": "2.0.0"}}
], "version": 2}`, "", []string{"2 git.example/acme/web@1.0.0", "3 git.example/acme/fork@abc [revision]", "4 acme.log@2.0.0 [registry]"}},
		{"version 1", `{"object": {"pins": [
{"repositoryURL": "https://git.example/acme/web", "state": {"branch": null, "version": "1.0.0"}}]}}`, "", []string{"2 git.example/acme/web@1.0.0"}},
	}, []broken{{"{\"pins\": [\n{\"location\"", "line 2, column"}}}
}
