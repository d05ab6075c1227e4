package lockfile

import "assay.example/assay/internal/vuln/ecosystem"

func pythonFixtures() []fixtures {
	return []fixtures{requirementsFixtures(), poetryFixtures(), uvFixtures(), pdmFixtures(), pylockFixtures(), pipenvFixtures()}
}

func requirementsFixtures() fixtures {
	return fixtures{requirementsFormat(), ecosystem.PyPI, []valid{
		{"specifiers", `--index-url https://registry.example/simple
-f ./wheels
Acme_Web[tls, http2] == 1.0 ; python_version < "4"  # a comment
acme-log===2.0.post1
acme-css (==3.0)
acme-both>=1,==1.5
acme-range >= 1, < 2
acme-wild==1.*
acme-bare
acme-cpu==2.1+cpu
`, "", []string{
			"3 Acme_Web@1.0", "4 acme-log@2.0.post1", "5 acme-css@3.0", "6 acme-both@1.5",
			"7 acme-range@>=1,<2", "8 acme-wild@==1.*", "9 acme-bare", "10 acme-cpu@2.1+cpu",
		}},
		{"locations", `-r base.txt
--constraint=pins.txt
-e .
-e git+https://git.example/fork.git@abc#egg=acme-fork
acme-zip[x] @ https://files.example/zip.zip ; os_name == "posix"
https://me:secret@files.example/a.whl?token=secret
./vendor/acme
acme_lib-1.0-py3-none-any.whl
`, "", []string{
			"1 base.txt [other file]", "2 pins.txt [other file]", "3 . [member] [local]", "4 acme-fork [revision]", "5 acme-zip [url]",
			"6 https://files.example/a.whl [url]", "7 ./vendor/acme [local]", "8 acme_lib-1.0-py3-none-any.whl [local]",
		}},
		{"compiled", `acme-css==3.0  # via acme-log
acme-log==2.0 \
    --hash=sha256:aa \
    --hash=sha256:bb
    # via
    #   -r requirements.in
    #   acme-web
acme-web==1.0
    # via acme-app (pyproject.toml)
# acme-css
`, "", []string{"1 acme-log@2.0 > acme-css@3.0", "2 acme-log@2.0 | acme-web@1.0 > acme-log@2.0", "8 acme-web@1.0"}},
		{"names alone", "acme-web\nacme-log\n", "", []string{"1 acme-web", "2 acme-log"}},
	}, []broken{
		{"acme-web==1.0\nnot a requirement\n", `line 2: "not a requirement" is not`},
		{"acme-web==1.0\nacme-log=2.0\n", `line 2: "acme-log=2.0" is not`},
		{"acme-web==1.0\nacme-log==", `line 2: "acme-log==" is not`},
		{"acme-web==1.0 \\\n  --hash=sha256:aa \\\n", "line 2: the line after the backslash"},
	}}
}

func poetryFixtures() fixtures {
	return fixtures{poetryFormat(), ecosystem.PyPI, []valid{{"groups and categories", `[[package]]
name = "acme-web"
version = "1.0"
python-versions = "*"
groups = ["main", "test"]
[package.dependencies]
Acme_Log = {version = ">=2", markers = "os_name == 'nt'"}
[[package]]
name = "acme-log"
version = "2.0"
[[package]]
name = "acme-test"
version = "5.0"
groups = ["test"]
[[package]]
name = "acme-fork"
version = "1.0"
category = "dev"
[package.source]
type = "git"
[metadata]
lock-version = "2.1"
`, "", []string{"1 acme-web@1.0", "8 acme-web@1.0 > acme-log@2.0", "11 acme-test@5.0 [dev]", "15 acme-fork@1.0 [dev] [revision]"}}}, []broken{
		{"[[package]]\nname = 'a'\nversion = '1'\npython-versions = '*'\n", "line 4: [metadata] is missing"},
		{"[[package]]\npython-versions = '*'\nname = 7\n[metadata]\n", "line 3: invalid TOML"},
	}}
}

func uvFixtures() fixtures {
	return fixtures{uvFormat(), ecosystem.PyPI, []valid{{"workspace", `version = 1
requires-python = ">=3.10"
[manifest]
members = ["acme-site", "acme-app"]
[[package]]
name = "acme-app"
source = { editable = "." }
dependencies = [{ name = "acme-log", version = "2.0" }]
[package.dev-dependencies]
check = [{ name = "acme-log", version = "3.0" }]
[[package]]
name = "acme-log"
version = "2.0"
source = { registry = "https://registry.example" }
[package.optional-dependencies]
fast = [{ name = "acme-fork" }]
[[package]]
name = "acme-log"
version = "3.0"
source = { registry = "https://registry.example" }
[[package]]
name = "acme-fork"
version = "1.0"
source = { git = "https://git.example/fork#abc" }
[[package]]
name = "acme-site"
source = { virtual = "site" }
`, "acme-app", []string{"11 acme-log@2.0", "17 acme-log@3.0 [dev]", "21 acme-log@2.0 > acme-fork@1.0 [revision]", "25 acme-site [member]"}}}, []broken{
		{"version = 1\n[[package]]\nname = 'a'\nsource = { virtual = '.' }\ndependencies = [{ name = 'b' }]\n", `line 2: the dependency "b"`},
	}}
}

func pdmFixtures() fixtures {
	return fixtures{pdmFormat(), ecosystem.PyPI, []valid{{"extras", `[metadata]
lock_version = "4.5.0"
[[package]]
name = "acme-web"
version = "1.0"
groups = ["default"]
[[package]]
name = "acme-web"
version = "1.0"
extras = ["log"]
groups = ["test"]
dependencies = ["acme-log>=2; os_name == 'nt'", "acme-web==1.0"]
[[package]]
name = "acme-log"
version = "2.0"
groups = ["logging"]
[[package]]
name = "acme-test"
version = "5.0"
path = "../test"
groups = ["test"]
`, "", []string{"3 acme-web@1.0", "13 acme-web@1.0 > acme-log@2.0", "17 acme-test@5.0 [dev] [local]"}}}, []broken{
		{"[metadata]\nlock_version = '4'\n[[package]]\nname = 'a'\n", "line 3: the package's entry"},
	}}
}

func pylockFixtures() fixtures {
	return fixtures{pylockFormat(), ecosystem.PyPI, []valid{{"sources", `lock-version = "1.0"
created-by = "acme"
[[packages]]
name = "acme-web"
version = "1.0"
dependencies = [{name = "acme-fork"}]
[[packages.wheels]]
url = "https://files.example/web.whl"
[[packages]]
name = "acme-fork"
vcs = {type = "git", commit-id = "abc"}
[[packages]]
name = "acme-test"
version = "5.0"
marker = "'dev' in dependency_groups"
`, "", []string{"3 acme-web@1.0", "9 acme-web@1.0 > acme-fork [revision]", "12 acme-test@5.0 [dev]"}}}, []broken{
		{"lock-version = '1.0'\n[[packages]]\nname = 'a", "line 3: invalid TOML"},
	}}
}

func pipenvFixtures() fixtures {
	return fixtures{pipenvFormat(), ecosystem.PyPI, []valid{{"categories", `{"_meta": {"pipfile-spec": 6, "sources": []},
"default": {"acme-web": {"version": "==1.0"},
  "acme-fork": {"git": "https://git.example/fork", "ref": "abc"}},
"develop": {"acme-web": {"version": "==1.0"}, "acme-test": {"version": "==5.0"}},
"worker": {"acme-queue": {"version": "==2.0"}}}`, "", []string{
		"2 acme-web@1.0", "3 acme-fork [revision]", "4 acme-test@5.0 [dev]", "5 acme-queue@2.0",
	}}}, []broken{{"{\"_meta\": {\n\"pipfile-spec\": 6", "line 2, column"}}}
}
