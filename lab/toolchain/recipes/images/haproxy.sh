# shellcheck shell=bash
# The program is Debian's, whatever the tag says. The official image has a shell and basic tools.
add_base
add_user haproxy 99 /var/lib/haproxy
add_debian_program /usr/sbin/haproxy /usr/local/sbin/haproxy
add_debian_program /usr/bin/dash /bin/sh
for program in cat sleep; do add_debian_program "/usr/bin/$program" "/bin/$program"; done
install -D "$RECIPES/images/haproxy-entrypoint.sh" usr/local/bin/docker-entrypoint.sh
mkdir -p usr/local/etc/haproxy

# glibc loads this only when a thread exits, so ldd does not list it.
unwinder=$(cd "$PARTS" && echo usr/lib/*/libgcc_s.so.1)
install -D "$PARTS/$unwinder" "$unwinder"

chroot --userspec=99:99 . /usr/local/sbin/haproxy -v
