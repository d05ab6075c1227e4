package sample

// incident is the fictional company's own note. It leaves research unsure of who it was, and of two flaws.
const incident = `# Intrusion on the staging shop

Tidewater's own note on a fictional incident, for the sample.

On 12 August an intruder reached the staging copy of the shop, and went after its payment-card tables.
CVE-2021-44832 was exploited there, through a logging configuration that was open to all.
The intruder came back with valid accounts (T1078), ran Mimikatz, and left Carbanak and ShadowPad behind.
One responder suspects FIN7, since cards are what FIN7 is after.

The same address had probed the web server in the DMZ for CVE-2021-41773 and CVE-2021-42013.
`
