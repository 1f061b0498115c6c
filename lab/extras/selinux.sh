#!/usr/bin/env bash
# Inside the image: Debian's policy, enforcing. The files are labelled here, since a relabel in the guest takes minutes.
apt-get install -y -qq selinux-policy-default selinux-utils policycoreutils attr
sed -i 's/^SELINUX=.*/SELINUX=enforcing/' /etc/selinux/config

# A second mount of the root disk shows the files that other mounts hide.
mkdir /run/root
mount --bind / /run/root
setfiles -F -r /run/root /etc/selinux/default/contexts/files/file_contexts /run/root
umount /run/root
