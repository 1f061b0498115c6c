#!/bin/sh
# In a blank guest, once the files are in /opt/optane: makes it a server from the factory. release-media.sh undoes it.
set -eu
cd /opt/optane
echo apply >bios
install optane/guest/ipmctl.sh /usr/local/bin/ipmctl
cp optane/guest/optane-bios.service /etc/systemd/system
systemctl --quiet --no-reload enable optane-bios.service
python3 -S -m optane.guest.power_on
