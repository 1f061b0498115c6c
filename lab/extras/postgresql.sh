#!/usr/bin/env bash
# Inside the image: PostgreSQL, with no cluster yet.
apt-get install -y -qq postgresql-common
echo 'create_main_cluster = false' >>/etc/postgresql-common/createcluster.conf
apt-get install -y -qq postgresql
