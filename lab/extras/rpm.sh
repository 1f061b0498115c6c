#!/usr/bin/env bash
# Inside the image: the real dnf and zypper, and two local repositories of Debian's programs, packed again as RPMs.
# Bats is in a repository of its own, which starts disabled, as EPEL and Package Hub do.
apt-get install -y -qq dnf zypper rpm createrepo-c

# repack PACKAGE REPOSITORY
repack() {
  local work
  work=$(mktemp -d)
  dpkg-deb --extract /srv/packages/"$1"_*.deb "$work/files"
  rm -rf "$work/files/usr/share/"{doc,man,locale}
  (cd "$work/files" && find . ! -type d | cut -c 2-) >"$work/list"
  cat >"$work/spec" <<SPEC
Name: $1
Version: 1
Release: 1
Summary: Debian's $1
License: Debian's
AutoReqProv: no
%description
%install
cp -a $work/files/. %{buildroot}
%files -f $work/list
SPEC
  rpmbuild --quiet -bb --define "_topdir $work" --define "_rpmdir /srv/rpm/$2" \
    --define '__os_install_post %{nil}' --define '_build_id_links none' "$work/spec"
  rm -r "$work"
}

# add_repository NAME ENABLED
add_repository() {
  createrepo_c --quiet --general-compress-type=gz "/srv/rpm/$1"
  printf '%s\n' "[$1]" "name=$1" "baseurl=file:///srv/rpm/$1" "enabled=$2" gpgcheck=0 |
    tee "/etc/yum.repos.d/$1.repo" >"/etc/zypp/repos.d/$1.repo"
}

mkdir -p /etc/yum.repos.d /etc/zypp/repos.d /etc/dnf/vars
echo 9 >/etc/dnf/vars/releasever
repack ndctl base
repack xfsprogs base
repack bats extra
add_repository base 1
add_repository extra 0
