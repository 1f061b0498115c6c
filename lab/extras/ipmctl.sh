#!/usr/bin/env bash
# Inside the image: Debian's ipmctl as it is, without the simulator. It finds no Optane module here.
apt-get install -y -qq ipmctl
