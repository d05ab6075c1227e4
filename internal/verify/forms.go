package verify

// form gives the other ways to say one kind of statement that code writes. In its readings:
//
//	{a|b|}  one of these, or with an empty one, none
//	@  ^    the statement's topic or a pronoun for it, and the name in its heading
//	$1      the first group of the statement, word for word
//	?1 *1   that group as a name, and as a list
//	+1      that group as clauses
//	&       the product that the flaw was found in
//	#1      the first group, which must not be empty
//	= ~     an "is" here, and none
//	!       "first", if the line is the first under its heading
type form struct {
	// of limits it to topics of some kinds.
	of, statement, readings string
}

const (
	verdictOn = `{{overall|triage|}decision {{for|on} @|} {to|}|@ {~decision|rated|marked|marked as|rated as|} }`
	some      = `{include|}`
	counted   = ` \((\d[\d,]*)(?:, [^)]*)?\): (.+)`
	users     = `actor campaign malware tool`
)

var forms = []form{
	// Decisions.
	{"", `(` + decision + `)[.:] ` + flawID + `(?: in .+?)?, because (.+)`, `{` + verdictOn + ` $1 {for @|}|$1 {on|} @} {{because|as|since} +2|}|@ +2|most urgent {finding|flaw|} @ {{because|as|since} +2|}`},
	{"", `(` + decision + `)\. (.+)`, `decision $1|+2`},
	{"", `Decision: (.+) by the rule (\S+): (.+)`, `{` + verdictOn + ` $1|$1 on @} {{by|under} {rule $2|$2 rule}|} {{because|as|since|} +3|}|+3`},
	{"", `(?:` + flawID + ` \((` + decision + `)\)|(` + decision + `)): ([a-z].+)`, `{` + verdictOn + ` $1 $2|$1 $2 on @} {{because|as|since|} +3|}|+3`},
	{"", `(\d[\d,]*) checked, (\d[\d,]*) not checked`, `$1 {components|packages|} checked {{and|with|} $2 {components|packages|} not checked|}|$2 {components|packages|} not checked`},
	{"", `(\d[\d,]*) findings?: (.+)`, `{triage|scan|} {finds|found|reports|lists|} $1 findings {in all|in total|} {{of which|include|} *2|}`},
	{"", `The most critical is (\S+) \((.+), criticality (\d+)\)`, `{its|} most critical {flaw|finding|} {{in|for} @|} $1 {{with|} {decision {of|}|} $2|} {{with|and|} criticality {of|} $3|}|$1 ~ criticality {of|} $3`},

	// A flaw's facts.
	{"", `Severity: (\w+), ([\d.]+) \((CVSS [\d.]+), (.+)\)`, `{{@ ~|} severity {{of|for} @|} {rated|of|} $1|@ {rated|of|} $1 {severity|in severity|} {flaw|}} {{with|at|and|} {cvss|$3|} {score {of|}|} $2|} {{under|on|} $3|} {{per|from|by|} $4|}|` +
		`{@|} {{cvss|$3|} score|cvss|$3} {{of|for} @|} {of|} $2 {{under|on|} $3|} {{per|from|by|} $4|}|$4 {rates|scores} @ {$1|} {with score of|} $2`},
	{"", `KEV: listed on (\S+), due (\S+)`, `@ {in kev {{on|since} $1|}|{listed|added} {to kev|} on $1} {{and|with|} {due|due date|deadline} {on|by|of|} $2|}|{cisa|kev} {lists|listed|added} @ {{in|to} kev|} {on $1|}|{@|} {kev|} {due date|deadline} {of|} $2|{@|} kev {listing|entry|status} {listed on|added on|from|dates from} $1`},
	{"", `KEV: not listed`, `@ not in kev|{@|} kev {status|} not listed|kev not list @`},
	{"", `KEV: used by ransomware`, `{@|} used by ransomware|ransomware {groups|} uses @`},
	{"", `EPSS: (\S+) chance of exploitation in 30 days`, `{{@|} epss {gives|estimates|shows|predicts|puts|indicates|} {@|} {of|}|@} {$1 {chance {of exploitation|}|}|chance of exploitation {{in|within} {next|} 30 days|} {at|} $1} {{in|within} {next|} 30 days|} {per epss|}`},
	{"", `EPSS: percentile (\S+)`, `{@|} {epss|} {at|in|} percentile {of|} $1`},
	{"", `Exploits: public`, `{@ ~|} public exploits {exist|available|} {for @|}|{@ ~|} exploits {for @|} {public|publicly available}`},
	{"", `Exploits: none (known|proven)`, `{@|} no {$1 exploits|exploits {for @|} $1} {for @|}`},
	{"", `Exploits: (\d+ references?.*)`, `{@|} +1`},
	{"", `(?:Fixed in:?|Fixes:) ((?:\d|v\d).*)`, `{@ fixed in|{@ ~|} {fix|fixed version} {for @|} {available|} {in|}|fixed in} {version|} *1`},
	{"", `Fixes: (.+?)( \([^()]+\))? ((?:\d|v\d)\S*(?:, \S+)*)`, `{@ fixed in|fix {for @|} {available|} {in|for|}} $1 {$2|} {version|in|} *3|$1 {$2|} fixed in {version|} *3|{@ ~|} fixes {include|} $1 {$2|} *3|@ fixed in {version|} *3 {{of|for} $1 {$2|}|}`},
	{"", `Fixed in: not recorded`, `no {fix|fixed version} {for @|} recorded {for @|}|{@|} {fix|fixed version} {for @|} not recorded`},
	{"", `Fixed in: (the last version .+)`, `+1`},
	{"", `Installed: (.+) (\S*\d\S*)`, `$1 {version|} $2 installed|installed version {of $1|$1|} $2|@ {affects|found in|in} $1 {version|} $2|$1 {version|} $2 affected by @`},
	{"", `(?:Also named:|Also known as) (.+)`, `@ {known as|named|called} *1|@ {aliases|other names} ` + some + ` *1`},
	{"", `ATT&CK: (.+)`, `{@ {maps|mapped} to|att&ck maps @ to} {{att&ck|} techniques ` + some + `|} *1|{@ ~|} {related|} {att&ck|} techniques ` + some + ` *1`},
	{"", `(` + flawID + `) does not affect (.+)`, `$2 not affected by $1`},
	{"", `(.+) is affected by (\S+) (\(.+\))`, `$2 affects $1 {{with|as|} $3|}|$1 affected by $2 {{with|as|} $3|}`},

	// What to do.
	{"", `(?:Action: )?Upgrade (to|past) (\S+)( or later)?(.*)`, `{on ^|} upgrade {&|} {on ^|} $1 {version|} $2 {$3|} {$4|} {on ^|}`},
	{
		"", `.+?( on .+?)?(?: \((.+)\))?: upgrade (to|past) ([^\s,]+)(?:, which clears (.+)|(, .+))?`,
		`{patch {!|} @ {$1|} {!|} {by|}|{for|} @ {$1|} {$2|}|} {upgrade|upgrading} {@|} {$1|} {$2|} {!|} $3 {version|} $4 {$1|} {{which|to|} clears $5|$6|}`,
	},
	{"", `.+?( on .+?)?(?: \(` + decision + `\))?: ((remove) it|no fix.*)`, `{for|} @ {$1|} +2|#3 @ {$1|}`},
	{"", `(?:Action: )(.+)`, `+1`},

	// Assets.
	{"", `(?:A|(Possibly) a)ffected: (\d+) of (\d+ assets?), by (.+?): (.+)`, `$2 {of|out of} {your|our|} $3 {*5|} $1 affected {by ?4|} {*5|}|{asset|} *5 $1 affected {by ?4|}|` +
		`?4 $1 affects {$2 of {your|our|} $3 {*5|}|*5}|$1 affected asset *5`},
	{"", `(` + flawID + `) (?:in|affects) (.+) \((?:(\w+), )?(\w+ match)\)`, `{on ^|} {@ {$3|} {$4|} {affects|found in|in}|^ {runs|}} $2 {on ^|} {{with|} $3 {severity|}|} {{with|as|and|} $4|}|{^ runs|} $2 {on ^|} {which|} affected by @ {{with|as|} $4|}|` +
		`{^ ~|} @ in $2 {on ^|} {{with|} $3 {severity|}|} {{with|as|and|} $4|}|@ $4`},
	{"", `[^,]+, ((?:owner|exposure|criticality|sector) .+)`, `@ *1`},
	{"", `Known to exploit (.+?): (.+)`, `*2 known to exploit +1|{groups|threats|those|} known to exploit +1 ` + some + ` *2`},
	{"", `Not checked: (.+)`, `*1 not checked|components not checked {include|} *1`},

	// Indicators.
	{"", `Verdict: (\w+)(, .+)?`, `{verdict {{for|on} @|}|@ {verdict {of|}|rated|}} $1 {$2|}`},
	{"", `Only mentioned, (with no current evidence from any source): (.+)`, `*2 only mentioned $1`},
	{"", `(Seen|Date): (\S+)`, `{@|} {$1|dated} {on|} $2`},
	{"", `Source: ([^,]+)(.*)`, `{per|from} $1 {$2|}|@ #2`},

	// The graph.
	{"", `Strength: (\w+)`, `{@|its|} {link|connection|} strength {of {link|connection|this link}|} $1|{this|their|} {link|connection} {between ^|} {rated|} $1|@ $1 {link|connection}`},
	{"", `No direct link between (.+?)(?: or .+)? and (.+?)(?: or .+)? is on record`, `no direct link {between {?1 and ?2|?2 and ?1|them}|} on record {between {?1 and ?2|them}|}`},
	{"", `A direct link is on record`, `direct link {between ^|between them|} on record {between ^|between them|}`},
	{"", `(?:\w+: )?(.+) and (.+) both use (.+)`, `{both|} {$1 and $2|$2 and $1} {both|} use $3|{both|both groups|they both} use $3|{$1|$2} uses $3|$3 used by {both|} $1 and $2`},
	{"", `\w+: both use what few other groups do: (.+)`, `@ {both|} use {{what|techniques|techniques that} few other groups {use|}|} ` + some + ` *1 {{which|that} few other groups use|}`},
	{"", `(Tools|Malware|Techniques) in common \(\d+\), of .+?: (.+)`, `@ {both|} use {$1 {include|}|} *2`},
	{"", `(.+) in common \((\d+)\), of (.+?): (.+)`, `{@ {$2|} $1 in common|@ {both|} share {$2 $1|$1|}|{@|} {$2|} $1 {they|} in common {of $3|}} {` + some + ` *4|}`},
	{"", `(?:\w+: )?([^:;]+?) (uses|exploits|targets) ([^:;,(]+(?: \([^()]*\))?)((?:, per .+)?)`, `{$4|} {?3 $2 by ?1|?1 $2 ?3} {$4|}`},
	{"actor campaign", `(Malware|Tools|Techniques)` + counted, `@ uses {$2|} $1 {families|} {` + some + ` *3|}|@ uses *3|*3 used by @`},
	{"malware tool", `(Techniques)` + counted, `@ uses {$2|} $1 {` + some + ` *3|}|@ uses *3`},
	{"technique malware tool", `(Groups|Malware|Tools)` + counted, `{$2|} $1 {families|} {that|known to|on record|} {use|using} @ {` + some + ` *3|}|@ used by {{$2|} $1 {families|} {` + some + ` *3|}|*3}|*3 {all|} use @`},
	{"technique malware tool", `(Campaigns)` + counted, `@ {used|seen|appears} in {{$2|} $1 {` + some + ` *3|}|*3}|{$2|} $1 {that|} {use|used|using} @ ` + some + ` *3`},
	{"flaw", `(Groups|Campaigns|Malware|Tools)` + counted, `{$2|} $1 {that|} {exploits|exploit} @ {` + some + ` *3|}|@ exploited by {{$2|} $1 {` + some + ` *3|}|*3}|*3 exploits @`},
	{users, `(Vulnerabilities)` + counted, `@ exploits {{$2|} $1 {` + some + ` *3|}|*3}`},
	{users, `(Sectors)` + counted, `@ targets {{$2|} $1 {` + some + ` *3|}|*3 {$1|}}|{@|} {target|targeted} $1 ` + some + ` *3`},
	{"mitigation", `(Techniques)` + counted, `@ {mitigates|covers|addresses|applies to} {{$2|} $1 {` + some + ` *3|}|*3}`},
	{"technique flaw", `(Mitigations)(?: \((\d+)\))?: (.+)`, `@ {can|} mitigated {by|with} *3|to mitigate @ {use|apply} *3|*3 mitigates @`},
	{"technique", `(Detections)` + counted, `@ {can|} detected {by|with|using} *3|{to detect @|} use *3 {to detect @|}|*3 detects @|{@ ~|} detection strategy {for @|} *3`},
	{"technique", `(Tactics)` + counted, `@ {belongs to|falls under|under|part of} {$1|} *3 {$1|}|@ *3 technique`},
	{"", `Origin: ([^,(]+)(?:, suspected sponsor (.+?))?( \(per .+)?`, `{$3|} {{@ ~|} {origin {of @|}}|@ {from|originates {from|in}}} $1 {{with|and|} {its|} suspected sponsor ?2|with ?2 as {its|} suspected sponsor|} {$3|}|{@ ~|} suspected sponsor ?2 {$3|}`},
	{"", `Motive: (.+)`, `@ motivated by *1`},
	{"", `Campaigns, the latest first: ([^,]+?) \(last seen (\S+)\)(.*)`, `{@ ~|} {latest|most recent} campaign $1 {last seen {in|} $2|}`},
	{"", `Names: (.+)`, `@ {names|mentions} *1`},

	// Any other label, with a list or a value.
	{"", `([\w ]+): none (.+)`, `@ no $1 $2`},
	{"", `(Campaigns), the latest first(): (.+)`, labelled},
	{"", `([^:(]{1,60}?)(?: \((\d[\d,]*)(?:, [^)]*)?\))?: ((?:[^:]|:\S)+)`, labelled},
}

const labelled = `{@ ~|} {$2|} $1 {{of|for} @|} ` + some + ` *3|@ ~ #2 $1|{in|for|on|as for} {@|} $1 {@|} $3`
