<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nmaprun>
<!-- A sample: two hosts of Tidewater Outfitters, a company that does not exist. -->
<nmaprun scanner="nmap" args="nmap -sV 192.0.2.0/28">
<host><status state="up"/><address addr="192.0.2.10" addrtype="ipv4"/>
<ports>
<port protocol="tcp" portid="22"><state state="open"/><service name="ssh" product="OpenSSH" version="7.6p1 Ubuntu 4ubuntu0.7" extrainfo="Ubuntu Linux; protocol 2.0"><cpe>cpe:/a:openbsd:openssh:7.6p1</cpe><cpe>cpe:/o:linux:linux_kernel</cpe></service></port>
<port protocol="tcp" portid="443"><state state="open"/><service name="http" product="Apache httpd" version="2.4.49" tunnel="ssl"><cpe>cpe:/a:apache:http_server:2.4.49</cpe></service></port>
</ports>
</host>
<host><status state="up"/><address addr="192.0.2.11" addrtype="ipv4"/>
<ports>
<port protocol="tcp" portid="80"><state state="open"/><service name="http" product="nginx"><cpe>cpe:/a:igor_sysoev:nginx</cpe></service></port>
<port protocol="tcp" portid="3306"><state state="closed"/><service name="mysql"/></port>
</ports>
</host>
</nmaprun>
