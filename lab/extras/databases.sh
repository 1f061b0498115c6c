#!/usr/bin/env bash
# Inside the image: what the benchmark's suites `applications` and `fault-profile` run. No cluster is made or started.
apt-get install -y -qq postgresql-common
echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf
apt-get install -y -qq postgresql sqlite3 linux-perf
systemctl mask postgresql.service
