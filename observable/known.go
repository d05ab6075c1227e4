package observable

import "strings"

// Anyone can put something on these, so a page or a mailbox there can be an
// indicator, but the site itself cannot.
var platforms = setOf(`google.com googleapis.com googleusercontent.com gmail.com youtube.com goo.gl outlook.com hotmail.com live.com office.com
	1drv.ms yahoo.com aol.com icloud.com protonmail.com proton.me mail.ru yandex.ru ukr.net qq.com 163.com gmx.com tutanota.com
	github.com githubusercontent.com gitlab.com bitbucket.org pastebin.com dropbox.com mega.nz mediafire.com box.com transfer.sh archive.org
	amazon.com amazonaws.com cloudflare.com t.me telegram.org discord.com discordapp.com slack.com bit.ly tinyurl.com t.co
	twitter.com x.com facebook.com instagram.com linkedin.com reddit.com medium.com substack.com imgur.com`)

// Reports and mail cite these all the time.
var cited = setOf(`mitre.org cve.org first.org sans.edu sans.org cisecurity.org owasp.org ietf.org w3.org wikipedia.org apache.org mozilla.org python.org
	microsoft.com apple.com adobe.com oracle.com cisco.com ibm.com vmware.com redhat.com citrix.com fortinet.com
	virustotal.com shodan.io censys.io abuse.ch any.run hybrid-analysis.com urlscan.io exploit-db.com
	mandiant.com fireeye.com crowdstrike.com paloaltonetworks.com talosintelligence.com proofpoint.com sophos.com trendmicro.com kaspersky.com
	securelist.com eset.com welivesecurity.com symantec.com mcafee.com trellix.com sentinelone.com checkpoint.com zscaler.com malwarebytes.com
	recordedfuture.com secureworks.com rapid7.com tenable.com volexity.com thedfirreport.com
	bleepingcomputer.com krebsonsecurity.com thehackernews.com therecord.media securityweek.com darkreading.com zdnet.com wired.com
	arstechnica.com reuters.com bbc.com nytimes.com`)

func isCited(site string) bool {
	return cited[site] || strings.HasSuffix(site, ".gov") || strings.HasSuffix(site, ".mil") || strings.Contains(site, ".gov.") ||
		strings.HasSuffix(site, ".europa.eu") || strings.HasSuffix(site, ".gc.ca")
}

func isWellKnown(site string) bool { return platforms[site] || cited[site] }

var resolvers = setOf("8.8.8.8 8.8.4.4 1.1.1.1 1.0.0.1 9.9.9.9 208.67.222.222 208.67.220.220 2001:4860:4860::8888 2606:4700:4700::1111")

// No one cites a link to one of these.
var programEndings = setOf(".exe .dll .hta .vbs .ps1 .bat .scr .lnk .msi .apk .jar")

// The first 32 digits of the MD5, SHA-1, SHA-256 and SHA-512 of nothing.
var emptyFileHashes = setOf("d41d8cd98f00b204e9800998ecf8427e da39a3ee5e6b4b0d3255bfef95601890 e3b0c44298fc1c149afbf4c8996fb924 cf83e1357eefb8bdf1542850d66d8007")
