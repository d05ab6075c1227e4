package sample

// Step is a call that one of the fictional company's programs made.
type Step struct {
	Agent, Operation string
	Input            map[string]any
}

// Casework opens two cases that share a site: a reported mail, and an alert from the desk of someone who
// followed its link. An agent's finding in favour of the relay waits for a person, and once accepted contradicts the others.
func Casework() []Step {
	const mail, desk, relay = "payroll-phish", "desk-14-sign-in", "198.51.100.23"
	return []Step{
		{"mail-filter", "case_new", object{"case": mail, "file": object{"name": "reported.eml", "text": phishingMail}}},
		{"endpoint-sensor", "case_new", object{"case": desk, "file": object{"name": "alert.json", "text": deskAlert}}},
		{"mail-filter", "case_note", object{
			"case": mail, "finding": "The relay sent 900 messages in a minute", "verdict": "notable", "on": []string{relay}, "at": "2026-08-14 21:40",
		}},
		{"endpoint-sensor", "case_note", object{
			"case": mail, "finding": "A recipient opened the link", "verdict": "notable", "on": []string{"tidewater-pay.example"},
			"at": "2026-08-14 09:31", "tactic": "initial-access",
		}},
		{"research-agent", "case_note", object{
			"case": mail, "finding": "The relay also carries a supplier's invoices", "verdict": "safe", "on": []string{relay},
			"comment": "Blocking it would stop honest mail",
		}},
	}
}

const phishingMail = `Received: from relay.bulk-post.example (relay.bulk-post.example [198.51.100.23])
	by mx.tidewater.example with ESMTP; Fri, 14 Aug 2026 09:14:02 +0000
Authentication-Results: mx.tidewater.example; spf=fail smtp.mailfrom=tidewater-pay.example;
	dkim=none; dmarc=fail header.from=tidewater-pay.example
From: Tidewater Payroll <payroll@tidewater-pay.example>
Reply-To: forms@bulk-post.example
To: accounts@tidewater.example
Subject: Confirm your bank details before payday
Date: Fri, 14 Aug 2026 09:14:00 +0000
Message-ID: <4411@tidewater-pay.example>
MIME-Version: 1.0
Content-Type: text/html; charset=utf-8

<p>Your August salary is on hold. Verify your account within 24 hours, or it will be suspended.</p>
<p><a href="https://tidewater-pay.example/sign-in">https://payroll.tidewater.example/</a></p>
`

const deskAlert = `{"title": "A password was typed into an unknown site", "severity": "high", "timestamp": "2026-08-14T09:32:00Z",
	"hostname": "desk-14", "username": "accounts", "url": "https://tidewater-pay.example/sign-in"}`
