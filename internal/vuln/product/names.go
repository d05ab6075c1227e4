package product

import (
	"slices"
	"strings"
	"sync"
)

// Each line is one product: the names that NVD, Nmap and CNAs have given it
// over the years, today's first, then what people call it.
var synonyms = []struct{ names, spoken string }{
	{"apache:http_server apache:httpd", "apache, httpd, apache2, apache httpd, apache web server"},
	{"f5:nginx f5:nginx_open_source nginx:nginx igor_sysoev:nginx", "nginx"},
	{"openbsd:openssh openssh:openssh", "openssh, sshd"},
	{"openssl:openssl openssl_project:openssl", "openssl"},
	{"oracle:mysql oracle:mysql_server mysql:mysql sun:mysql", "mysql"},
	{"postgresql:postgresql", "postgres"},
	{"microsoft:internet_information_services microsoft:internet_information_server microsoft:iis", "iis, microsoft iis"},
	{"microsoft:exchange_server", "exchange, microsoft exchange, exchange server"},
	{"vsftpd_project:vsftpd beasts:vsftpd vsftpd:vsftpd", "vsftpd"},
	{"proftpd:proftpd proftpd_project:proftpd", "proftpd"},
	{"dropbear_ssh_project:dropbear_ssh matt_johnston:dropbear_ssh_server", "dropbear"},
	{"redis:redis redislabs:redis pivotal_software:redis", "redis"},
	{"eclipse:jetty mortbay:jetty", "jetty"},
	{"elastic:elasticsearch elasticsearch:elasticsearch", "elasticsearch"},
	{"exim:exim university_of_cambridge:exim", "exim"},
	{"squid-cache:squid squid:squid", "squid"},
	{"thekelleys:dnsmasq dnsmasq:dnsmasq", "dnsmasq"},
	{"haxx:curl curl:curl", "curl"},
	{"nodejs:node.js nodejs:node joyent:node.js", "node, node.js"},
	{"oracle:jre sun:jre", "java, jre"},
	{"oracle:jdk sun:jdk", "jdk"},
	{"vmware:spring_framework pivotal_software:spring_framework springsource:spring_framework", "spring, spring framework"},
	{"broadcom:rabbitmq_server vmware:rabbitmq pivotal_software:rabbitmq", "rabbitmq"},
	{"jenkins:jenkins cloudbees:jenkins", "jenkins"},
	{"apache:log4j apache:log4j2", "log4j, log4j2"},
	{"apache:tomcat", "tomcat"},
	{"fortinet:fortios", "fortios, fortigate"},
	{
		"citrix:netscaler_application_delivery_controller citrix:netscaler_application_delivery_controller_firmware citrix:application_delivery_controller " +
			"citrix:application_delivery_controller_firmware citrix:netscaler_adc citrix:adc citrix:netscaler cloud_group:netscaler_adc netscaler:adc",
		"netscaler, netscaler adc, citrix adc, citrix netscaler, citrix netscaler adc",
	},
	{
		"citrix:netscaler_gateway citrix:netscaler_gateway_firmware citrix:gateway citrix:gateway_firmware cloud_group:netscaler_gateway netscaler:gateway",
		"netscaler gateway, citrix gateway, citrix netscaler gateway",
	},
	{"vmware:vcenter_server", "vcenter"},
	{"atlassian:confluence_server atlassian:confluence", "confluence"},
	{"linux:linux_kernel linux:linux", "linux kernel, kernel"},
	{"tukaani:xz", "xz, xz utils"},
}

func parseNames(list string) []Name {
	var names []Name
	for name := range strings.FieldsSeq(list) {
		vendor, product, _ := strings.Cut(name, ":")
		names = append(names, Name{vendor, product})
	}
	return names
}

// Renames returns every name of the product, today's first.
func Renames(name Name) []Name {
	if names := renames()[name]; names != nil {
		return slices.Clone(names)
	}
	return []Name{name}
}

var renames = sync.OnceValue(func() map[Name][]Name {
	all := map[Name][]Name{}
	// A name that is in two entries belongs to the first.
	for _, s := range slices.Backward(synonyms) {
		names := parseNames(s.names)
		for _, name := range names {
			all[name] = names
		}
	}
	return all
})

// Spoken returns the product that people mean by a nickname.
func Spoken(words string) (Name, bool) {
	for _, s := range synonyms {
		for nickname := range strings.SplitSeq(s.spoken, ", ") {
			if Key(nickname) == Key(words) {
				return parseNames(s.names)[0], true
			}
		}
	}
	return Name{}, false
}

// Words that CNAs add to a vendor's name and CPEs leave out.
var corporate = strings.Fields("the inc inc. llc ltd ltd. corp corp. corporation gmbh ag co. limited " +
	"software foundation project systems technologies")

// FromCNA turns a CNA's display names, such as "Apache Software Foundation" and
// "Apache HTTP Server", into those that a CPE would most likely have.
func FromCNA(vendor, product string) (Name, bool) {
	fields := func(s string) []string { return strings.Fields(strings.ReplaceAll(strings.ToLower(s), ",", " ")) }
	vendorWords := slices.DeleteFunc(fields(vendor), func(w string) bool { return w == "n/a" || slices.Contains(corporate, w) })
	productWords := fields(product)
	if n := len(vendorWords); len(productWords) > n && slices.Equal(productWords[:n], vendorWords) {
		productWords = productWords[n:]
	}
	name := Name{strings.Join(vendorWords, "_"), strings.Join(productWords, "_")}
	return name, name.Product != "" && name.Product != "n/a"
}
